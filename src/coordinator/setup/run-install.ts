// Runs an install in a workspace of its own: either the `setup` command, or the ecosystems' own commands.

import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { truncateMiddle } from "../../base/text.ts";
import { findMissingFileLines } from "../../checks/diagnose.ts";
import { isDependencyFile } from "../../checks/file-kinds.ts";
import { explainHiddenPath } from "../../checks/hidden-path.ts";
import { describeInstalls, type Install } from "../../checks/install.ts";
import { shellQuote } from "../../checks/parsing/shell.ts";
import { toolchainEnv } from "../../checks/project-files.ts";
import { makeScriptStrict } from "../../checks/strict-script.ts";
import type { Event } from "../../state/trace/event.ts";
import type { TreeChange } from "../../workspace/git/repository.ts";
import { findInstalled, type InstalledPath } from "../../workspace/installed.ts";
import { explainRefusedHosts, findHosts } from "../../workspace/network/hosts.ts";
import { realPath, tryStat } from "../../workspace/sandbox/host-files.ts";
import { installerConfigFiles } from "../../workspace/sandbox/package-managers.ts";
import { Workspace } from "../../workspace/workspace.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";
import {
  collectInstall,
  findKeptFolder,
  type InstallOutput,
  keepInstall,
  readInstall,
  storeFolder,
} from "./kept-installs.ts";

const TIMEOUT_MS = 30 * 60_000;
/** An install that succeeds can print such a line for the user. */
const WARNING = /(?<=^goald warning: ).+/gm;

export interface RunInstallDeps {
  /** The config before any install. */
  workspaceConfig: WorkspaceConfig;
  /** The hosts in the user's settings. */
  hosts: string[];
  signal: AbortSignal;
  record(event: Event): void;
}

export type InstallResult = { workspaceConfig: WorkspaceConfig; locks: TreeChange[] } | { problem: string };

/** Runs the user's `setup` command. Workspaces then get every file that it created. */
export async function runSetup(command: string, tree: string, deps: RunInstallDeps): Promise<InstallResult> {
  const { workspaceConfig: config, signal } = deps;
  // Other workspaces use the files installed here, so this one stays until the goal's folder is removed.
  const workspace = await Workspace.open(config, tree, { purpose: "checks", signal });
  const hosts = [...deps.hosts, ...findHosts(command)];
  const failure = await runScript(workspace, { command, script: await makeScriptStrict(command) }, { ...deps, hosts });
  if (failure) return { problem: `The \`setup\` command \`${command}\` ${failure}` };

  const added = (await workspace.additions()).filter(
    (path) => !config.installed.some((each) => `${each.path}/` === path || each.path === path),
  );
  const output = { installed: findCreated(workspace, added), home: workspace.home, stores: {} };
  return { workspaceConfig: withOutput(config, output), locks: await findLockChanges(workspace, tree, []) };
}

/**
 * Runs the ecosystems' commands. Workspaces then get only the dependencies, because other output, such as that of a
 * build, would be stale after a change.
 */
export async function runInstalls(installs: Install[], tree: string, deps: RunInstallDeps): Promise<InstallResult> {
  const { workspaceConfig: config, signal } = deps;
  const command = describeInstalls(installs);
  const script = ["set -e", ...installs.map(toScript)].join("\n");
  // An install script that failed may work once the user allows its host.
  const recipe = [script, ...deps.hosts].join("\n");
  const keptFolder = config.mayFillCache?.(tree) ? await findKeptFolder(config, tree, installs, recipe) : undefined;
  const kept = keptFolder && readInstall(keptFolder);
  if (kept) return { workspaceConfig: withOutput(config, kept), locks: [] };

  const draft = join(config.folder, `install-${randomUUID().slice(0, 8)}`);
  const paths = installs.flatMap((install) => install.paths);
  // An install starts from a copy of what the user has, so that packages which no manifest names stay available.
  const installed = config.installed.map((each) => ({ ...each, isCopied: paths.includes(each.path) }));
  const workspace = await Workspace.open({ ...config, installed }, tree, { purpose: "checks", signal });
  try {
    const stores = createStores(draft, installs, config);
    const failure = await runScript(workspace, { command, script, stores }, deps);
    if (failure) return { problem: `Installing the dependencies with \`${command}\` ${failure}` };

    // Looking for changed locks stages the new files, after which git would not list them as additions.
    const generated = (await workspace.additions()).filter((path) =>
      installs.some(({ installer }) => installer.generated?.test(path)),
    );
    const locks = await findLockChanges(workspace, tree, installs);
    const created = findCreated(workspace, [...paths, ...generated]);
    collectInstall(draft, created, workspace.home);

    const oldRoot = config.sandbox.paths(workspace).root;
    const project = config.repository.project.root;
    const relocate = (destination: string) => {
      for (const { path } of oldRoot === project ? [] : created) {
        const moved = { folder: join(draft, "files", path), destination: join(destination, "files", path), path };
        for (const installer of new Set(installs.map((each) => each.installer)))
          installer.relocate?.({ ...moved, oldRoot, project });
      }
    };
    // If another goal has kept the same install in the meantime, that one is used.
    relocate(keptFolder ?? draft);
    if (keptFolder) await keepInstall(draft, keptFolder);

    const output = (keptFolder && readInstall(keptFolder)) || readInstall(draft);
    if (!output) throw new Error(`The installed dependencies are no longer in ${draft}.`);
    return { workspaceConfig: withOutput(config, output), locks };
  } finally {
    await workspace.remove();
  }
}

/** `set -e` does not stop at a failure inside `a && b`, so the command gets its own exit. */
const toScript = ({ folder, before = [], command, after = [] }: Install) =>
  ["(", `cd ${shellQuote(folder)}`, ...before, `${command} || exit`, ...after, ")"].join("\n");

function createStores(draft: string, installs: Install[], { env }: WorkspaceConfig): Record<string, string> {
  mkdirSync(draft, { recursive: true });
  const stores: Record<string, string> = {};
  for (const { store } of installs) {
    if (!store || stores[store.variable]) continue;

    const folder = storeFolder(draft, store.variable);
    mkdirSync(folder, { recursive: true });
    for (const file of store.links?.(env).filter(existsSync) ?? []) symlinkSync(file, join(folder, basename(file)));
    stores[store.variable] = folder;
  }
  return stores;
}

/** Returns the end of a sentence about the command, if it failed. */
async function runScript(
  workspace: Workspace,
  { command, script, stores }: { command: string; script: string; stores?: Record<string, string> },
  { workspaceConfig: config, hosts, signal, record }: RunInstallDeps,
): Promise<string | undefined> {
  record({ type: "setup.started", command });
  const env = config.registries?.variables ?? {};
  const readable = installerConfigFiles({ ...config.env, ...env });
  const { exitCode, timedOut, output, refusedHosts } = await workspace.run(script, {
    network: true,
    hosts: { named: hosts, public: [] },
    env,
    writablePaths: stores,
    show: { readable },
    timeoutMs: TIMEOUT_MS,
    signal,
  });
  removeMountPoints(workspace, readable);
  const refused = refusedHosts?.length ? [explainRefusedHosts(refusedHosts)] : [];
  if (exitCode === 0) {
    for (const warning of output.match(WARNING) ?? [])
      record({ type: "warning", message: [warning, ...refused].join(" ") });
    return undefined;
  }

  const hidden = explainHiddenPath(config, [...findMissingFileLines(output), command]);
  return [
    timedOut ? "did not finish in 30 minutes:" : "failed:",
    truncateMiddle(output.trim(), 1500),
    ...refused,
    ...(hidden ? [`It ${hidden}`] : []),
  ].join("\n");
}

/** Each file that the sandbox showed in the home leaves an empty file there. Maven refuses an empty settings.xml. */
function removeMountPoints({ home, config }: Workspace, shown: string[]): void {
  for (const path of shown) {
    const inHome = relative(realPath(config.env.HOME ?? "/"), realPath(path));
    const file = join(realPath(home), inHome);
    const stats = inHome.startsWith("..") || realPath(file) !== file ? undefined : tryStat(file);
    if (stats?.isFile() && !stats.size) rmSync(file);
  }
}

/** Links that point out of the workspace are dropped, because they could expose what the sandbox hides. */
const findCreated = ({ root }: Workspace, paths: string[]): InstalledPath[] =>
  findInstalled(root, paths).filter(({ from }) => from.startsWith(`${realpathSync(root)}/`));

async function findLockChanges(workspace: Workspace, tree: string, installs: Install[]): Promise<TreeChange[]> {
  const changes = await workspace.config.repository.changes(tree, await workspace.capture());
  return changes.filter(
    ({ path, before }) => isDependencyFile(path) && (before || installs.some((each) => each.requiredLock === path)),
  );
}

function withOutput(config: WorkspaceConfig, { installed: created, home, stores }: InstallOutput): WorkspaceConfig {
  const borrowed = config.installed.filter(({ path }) => !created.some((each) => each.path === path));
  const installed = [...borrowed, ...created];
  return { ...config, installed, setupHome: home, stores, toolchainEnv: toolchainEnv(installed) };
}

import { realpathSync } from "node:fs";
import type { CheckPorts } from "../../attempt/ports.ts";
import { type Environment, pickVariables, REGISTRY_VARIABLES } from "../../base/config/environment.ts";
import { truncateMiddle } from "../../base/text.ts";
import { findMissingFileLines } from "../../checks/diagnose.ts";
import { isDependencyFile } from "../../checks/file-kinds.ts";
import { explainHiddenPath } from "../../checks/hidden-path.ts";
import { toolchainEnv } from "../../checks/project-files.ts";
import { makeScriptStrict } from "../../checks/strict-script.ts";
import type { Event } from "../../state/trace/event.ts";
import { findInstalled } from "../../workspace/installed.ts";
import { installerConfigFiles } from "../../workspace/sandbox/package-managers.ts";
import { Workspace } from "../../workspace/workspace.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";

const TIMEOUT_MS = 30 * 60_000;

interface InstallDeps {
  workspaceConfig: WorkspaceConfig;
  start: string;
  setup: string | undefined;
  secrets: Environment;
  signal: AbortSignal;
  record(event: Event): void;
}

/**
 * Creates the `install` port. It runs the `setup` command on the starting tree, and again on any tree whose manifests
 * differ. Workspaces then get the files that the command created.
 */
export function createInstallPort(deps: InstallDeps): CheckPorts["install"] {
  const { workspaceConfig, start, setup } = deps;
  const done = new Map<string, ReturnType<typeof runSetup>>();

  const manifestKey = async (tree: string) => {
    const changes = tree === start ? [] : await workspaceConfig.repository.changes(start, tree);
    return JSON.stringify(changes.filter(({ path }) => isDependencyFile(path)));
  };
  return async (tree) => {
    if (!setup) return { workspaceConfig, tree };

    const key = await manifestKey(tree);
    const pending = done.get(key) ?? runSetup(setup, tree, deps);
    done.set(key, pending);
    const { workspaceConfig: installed, locks, problem } = await pending;
    if (problem || key === "[]") return { workspaceConfig: installed, tree, problem };

    const locked = await workspaceConfig.repository.applyChanges(tree, locks);
    done.set(await manifestKey(locked), pending);
    return { workspaceConfig: installed, tree: locked };
  };
}

async function runSetup(command: string, tree: string, { workspaceConfig, secrets, signal, record }: InstallDeps) {
  record({ type: "setup.started", command });
  // Other workspaces use the files installed here, so this one stays until the goal's folder is removed.
  const workspace = await Workspace.open(workspaceConfig, tree, { purpose: "checks", signal });
  const { exitCode, output } = await workspace.run(await makeScriptStrict(command), {
    network: true,
    env: pickVariables(secrets, (name) => REGISTRY_VARIABLES.test(name)),
    show: { readable: installerConfigFiles(workspaceConfig.env) },
    timeoutMs: TIMEOUT_MS,
    signal,
  });
  if (exitCode !== 0) {
    const failure = `The \`setup\` command \`${command}\` failed:\n${truncateMiddle(output.trim(), 1500)}`;
    const hidden = explainHiddenPath(workspaceConfig, [...findMissingFileLines(output), command]);
    return { workspaceConfig, locks: [], problem: hidden ? `${failure}\nIt ${hidden}` : failure };
  }

  const added = (await workspace.additions()).filter(
    (path) => !workspaceConfig.installed.some((each) => `${each.path}/` === path || each.path === path),
  );
  // Links that point out of the workspace are dropped, because they could expose what the sandbox hides.
  const created = findInstalled(workspace.root, added).filter(({ from }) =>
    from.startsWith(`${realpathSync(workspace.root)}/`),
  );
  const installed = [...workspaceConfig.installed, ...created];
  const changes = await workspaceConfig.repository.changes(tree, await workspace.capture());
  const locks = changes.filter(({ path, before }) => before && isDependencyFile(path));
  const setupHome = workspace.home;
  return {
    workspaceConfig: { ...workspaceConfig, installed, setupHome, toolchainEnv: toolchainEnv(installed) },
    locks,
  };
}

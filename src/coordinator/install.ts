import { realpathSync } from "node:fs";
import { missingFileLines } from "../checks/diagnose.ts";
import { explainHiddenPath } from "../checks/hidden-path.ts";
import { isManifest, toolchainEnv } from "../checks/project-files.ts";
import { strictScript } from "../checks/strict-script.ts";
import { type Environment, pick, REGISTRY_ACCESS } from "../config/environment.ts";
import type { CheckPorts } from "../executors/executor.ts";
import { installerSettings } from "../sandbox/managers.ts";
import { clip } from "../sandbox/output.ts";
import type { Event } from "../trace/event.ts";
import { findInstalled } from "../workspace/installed.ts";
import { scratchHome } from "../workspace/scratch-home.ts";
import type { Site } from "../workspace/site.ts";
import { Workspace } from "../workspace/workspace.ts";

const TIMEOUT_MS = 30 * 60_000;

interface Installing {
  site: Site;
  start: string;
  setup: string | undefined;
  secrets: Environment;
  signal: AbortSignal;
  record(event: Event): void;
}

/** Runs `setup` on the start, and again for a tree whose manifests differ. What it leaves is lent to workspaces. */
export function installer(installing: Installing): CheckPorts["install"] {
  const { site, start, setup } = installing;
  const done = new Map<string, ReturnType<typeof runSetup>>();

  const manifestKey = async (tree: string) => {
    const changes = tree === start ? [] : await site.repository.changes(start, tree);
    return JSON.stringify(changes.filter(({ path }) => isManifest(path)));
  };
  return async (tree) => {
    if (!setup) return { site, tree };

    const key = await manifestKey(tree);
    const pending = done.get(key) ?? runSetup(setup, tree, installing);
    done.set(key, pending);
    const { site: installed, locks, problem } = await pending;
    if (problem || key === "[]") return { site: installed, tree, problem };

    const locked = await site.repository.patch(tree, locks);
    done.set(await manifestKey(locked), pending);
    return { site: installed, tree: locked };
  };
}

async function runSetup(command: string, tree: string, { site, secrets, signal, record }: Installing) {
  record({ type: "setup.started", command });
  // This workspace stays until the goal's folder goes, since the others borrow from it.
  const workspace = await Workspace.open(site, tree, { purpose: "checks", signal });
  const { exitCode, output } = await workspace.run(await strictScript(command), {
    network: true,
    env: pick(secrets, (name) => REGISTRY_ACCESS.test(name)),
    show: { readable: installerSettings(site.env) },
    timeoutMs: TIMEOUT_MS,
    signal,
  });
  if (exitCode !== 0) {
    const failure = `The \`setup\` command \`${command}\` failed:\n${clip(output.trim(), 1500)}`;
    const hidden = explainHiddenPath(site, [...missingFileLines(output), command]);
    return { site, locks: [], problem: hidden ? `${failure}\nIt ${hidden}` : failure };
  }

  const added = (await workspace.additions()).filter(
    (path) => !site.installed.some((each) => `${each.path}/` === path || each.path === path),
  );
  // A link out of the workspace would lend what the sandbox hides.
  const left = findInstalled(workspace.root, added).filter(({ from }) =>
    from.startsWith(`${realpathSync(workspace.root)}/`),
  );
  const installed = [...site.installed, ...left];
  const changes = await site.repository.changes(tree, await workspace.capture());
  const locks = changes.filter(({ path, before }) => before && isManifest(path));
  const setupHome = scratchHome(workspace);
  return { site: { ...site, installed, setupHome, toolchainEnv: toolchainEnv(installed) }, locks };
}

// The home that sandboxed commands get. It ends with its workspace, so no check sees what a worker left there.
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { copyInstalled } from "../../installed.ts";
import type { Workspace } from "../../workspace.ts";
import type { WorkspaceConfig } from "../../workspace-config.ts";
import type { Mount } from "./arguments.ts";
import { getWorkspaceView } from "./workspace-view.ts";

const FALLBACK_HOME = "/tmp/.goal-home";

/** Where it lies on this machine. */
export const scratchHome = (workspace: Workspace) => join(workspace.folder, "home");

/** HOME for a sandboxed command. It is the user's own path where possible, so that toolchains under it stay in place. */
export const homeInSandbox = (config: WorkspaceConfig) =>
  (getWorkspaceView(config).view.home && config.env.HOME) || FALLBACK_HOME;

/** It starts with what `setup` left in its own home, such as an interpreter that it downloaded. */
export async function makeScratchHome(workspace: Workspace, signal: AbortSignal): Promise<void> {
  const { setupHome, sandbox } = workspace.config;
  const home = scratchHome(workspace);
  if (existsSync(home)) return;

  mkdirSync(home, { mode: 0o700 });
  if (!setupHome || sandbox.kind !== "bubblewrap") return;
  if (sandbox.overlay) mkdirSync(overlayWork(workspace));
  else await copyInstalled({ path: "", from: setupHome, isFolder: true }, home, signal);
}

export function homeMount(workspace: Workspace): Mount {
  const { config } = workspace;
  const from = config.sandbox.kind === "bubblewrap" && config.sandbox.overlay ? config.setupHome : undefined;
  return {
    kind: "scratch",
    from: scratchHome(workspace),
    at: getWorkspaceView(config).view.home ?? FALLBACK_HOME,
    base: from ? { from, work: overlayWork(workspace) } : undefined,
  };
}

const overlayWork = (workspace: Workspace) => join(workspace.folder, "home-work");

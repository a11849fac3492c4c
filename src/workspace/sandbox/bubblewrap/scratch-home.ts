// Sandboxed commands get a scratch home folder. It is removed with its workspace, so no check sees what an agent left there.
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { copyInstalled } from "../../installed.ts";
import type { Workspace } from "../../workspace.ts";
import type { Mount } from "./arguments.ts";
import { getWorkspaceView } from "./workspace-view.ts";

const FALLBACK_HOME = "/tmp/.goal-home";

/**
 * Creates the scratch home, and returns HOME for a command. That is the user's own path where possible, so that the
 * toolchains under it stay in place. The home starts with the files that `setup` left in its home, such as a downloaded
 * interpreter.
 */
export async function prepareScratchHome(workspace: Workspace, signal: AbortSignal): Promise<string> {
  const { config, home } = workspace;
  if (!existsSync(home)) {
    mkdirSync(home, { mode: 0o700 });
    const overlay = setupHomeOverlay(workspace);
    if (overlay) mkdirSync(overlay.work);
    else if (config.setupHome) await copyInstalled({ path: "", from: config.setupHome, isFolder: true }, home, signal);
  }
  return (getWorkspaceView(config).view.home && config.env.HOME) || FALLBACK_HOME;
}

export const homeMount = (workspace: Workspace): Mount => ({
  kind: "scratch",
  from: workspace.home,
  at: getWorkspaceView(workspace.config).view.home ?? FALLBACK_HOME,
  base: setupHomeOverlay(workspace),
});

function setupHomeOverlay({ config, folder }: Workspace): { from: string; work: string } | undefined {
  if (!config.setupHome || !config.sandbox.guarantees.hasOverlays) return undefined;
  return { from: config.setupHome, work: join(folder, "home-work") };
}

// The home that sandboxed commands get. It ends with its workspace, so no check sees what a worker left there.
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Mount } from "../sandbox/bubblewrap.ts";
import { copyInstalled } from "./installed.ts";
import type { Site } from "./site.ts";
import { viewOf } from "./site-view.ts";
import type { Workspace } from "./workspace.ts";

const FALLBACK_HOME = "/tmp/.goal-home";

/** Where it lies on this machine. */
export const scratchHome = (workspace: Workspace) => join(workspace.folder, "home");

/** HOME for a sandboxed command. It is the user's own path where possible, so that toolchains under it stay in place. */
export const homeInSandbox = (site: Site) => (viewOf(site).view.home && site.env.HOME) || FALLBACK_HOME;

/** It starts with what `setup` left in its own home, such as an interpreter that it downloaded. */
export async function makeScratchHome(workspace: Workspace, signal: AbortSignal): Promise<void> {
  const { setupHome, sandbox } = workspace.site;
  const home = scratchHome(workspace);
  if (existsSync(home)) return;

  mkdirSync(home, { mode: 0o700 });
  if (!setupHome || sandbox.kind !== "bubblewrap") return;
  if (sandbox.overlay) mkdirSync(overlayWork(workspace));
  else await copyInstalled({ path: "", from: setupHome, isFolder: true }, home, signal);
}

export function homeMount(workspace: Workspace): Mount {
  const { site } = workspace;
  const from = site.sandbox.kind === "bubblewrap" && site.sandbox.overlay ? site.setupHome : undefined;
  return {
    kind: "scratch",
    from: scratchHome(workspace),
    at: viewOf(site).view.home ?? FALLBACK_HOME,
    base: from ? { from, work: overlayWork(workspace) } : undefined,
  };
}

const overlayWork = (workspace: Workspace) => join(workspace.folder, "home-work");

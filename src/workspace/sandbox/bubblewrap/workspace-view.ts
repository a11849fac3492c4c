// Builds the view of the host that all commands of one goal share.
import { join, resolve } from "node:path";
import type { WorkspaceConfig } from "../../workspace-config.ts";
import { containsPath, realPath, tryReadText, tryStat } from "../host-files.ts";
import { expandPath } from "../readable.ts";
import { createHostView, type HostView } from "./host-view.ts";
import { filterOverlayable } from "./sockets.ts";

interface WorkspaceView {
  view: HostView;
  overlayable: string[];
}

/** The longest chain of alternate object folders that git follows. */
const MAX_ALTERNATE_DEPTH = 5;

// Searching PATH takes longer than most commands do, so each goal's view is cached.
const views = new WeakMap<WorkspaceConfig, WorkspaceView>();

export function getWorkspaceView(config: WorkspaceConfig): WorkspaceView {
  const found = views.get(config) ?? createWorkspaceView(config, {});
  views.set(config, found);
  return found;
}

/** Builds an uncached view, for a command that needs more programs or files than the others. */
export function createWorkspaceView(
  config: WorkspaceConfig,
  more: { programs?: string[]; readable?: string[] },
): WorkspaceView {
  const { env, hidden, sandbox, repository } = config;
  const { root, git } = repository.project;
  const view = createHostView({
    env,
    hidden,
    project: root,
    // The fixers run on goald's own Node.
    programs: [process.execPath, ...(more.programs ?? [])],
    // A model or a package can influence what an install creates, so links among that must not make host paths visible.
    venvs: config.installed
      .map(({ from }) => from)
      .filter((from) => ![config.folder, repository.folder].some((folder) => containsPath(realPath(folder), from))),
    readable: [
      ...config.readable.map((path) => expandPath(path, env, root)),
      ...(more.readable ?? []),
      ...(git ? objectFolders(join(git.folder, "objects")) : []),
    ],
  });

  const folders = sandbox.guarantees.hasOverlays ? view.shown.filter((path) => tryStat(path)?.isDirectory()) : [];
  return { view, overlayable: filterOverlayable(folders, env.PATH) };
}

/**
 * An object folder and its alternates. In a linked worktree or a `--reference` clone, these are outside the project.
 */
function objectFolders(folder: string, depth = 0): string[] {
  const borrowed = depth < MAX_ALTERNATE_DEPTH ? tryReadText(join(folder, "info/alternates")).split("\n") : [];
  const others = borrowed.map((line) => resolve(folder, line)).filter((path) => path.endsWith("/objects"));
  return [folder, ...others.filter((path) => path !== folder).flatMap((path) => objectFolders(path, depth + 1))];
}

// What the sandbox shows of the machine to the commands of one goal.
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

/** Git follows no longer chain of borrowed object folders. */
const MAX_ALTERNATE_DEPTH = 5;

// Following PATH takes longer than a command does, so it is done once.
const views = new WeakMap<WorkspaceConfig, WorkspaceView>();

export function getWorkspaceView(config: WorkspaceConfig): WorkspaceView {
  const found = views.get(config) ?? createWorkspaceView(config, {});
  views.set(config, found);
  return found;
}

/** The view for one command that needs more: other programs with their installations, or other files. */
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
    // A model can influence what `setup` leaves, so links in that show nothing.
    venvs: config.installed.map(({ from }) => from).filter((from) => !containsPath(realPath(config.folder), from)),
    readable: [
      ...config.readable.map((path) => expandPath(path, env, root)),
      ...(more.readable ?? []),
      ...(git ? objectFolders(join(git.folder, "objects")) : []),
    ],
  });

  const folders = sandbox.guarantees.hasOverlays ? view.shown.filter((path) => tryStat(path)?.isDirectory()) : [];
  return { view, overlayable: filterOverlayable(folders, env.PATH) };
}

/** The history of a linked worktree, or of a clone made with `--reference`, lies outside the project. */
function objectFolders(folder: string, depth = 0): string[] {
  const borrowed = depth < MAX_ALTERNATE_DEPTH ? tryReadText(join(folder, "info/alternates")).split("\n") : [];
  const others = borrowed.map((line) => resolve(folder, line)).filter((path) => path.endsWith("/objects"));
  return [folder, ...others.filter((path) => path !== folder).flatMap((path) => objectFolders(path, depth + 1))];
}

// The runtime lets a command read everything that is not denied. These rules deny the places where people keep files.
import { tmpdir } from "node:os";
import type { WorkspaceConfig } from "../../workspace-config.ts";
import type { HostView } from "../bubblewrap/host-view.ts";
import { getWorkspaceView } from "../bubblewrap/workspace-view.ts";
import { listAncestors, realPath, resolveSymlinks, tryStat } from "../host-files.ts";

const PERSONAL_FOLDERS = [
  ...["/Users", "/Volumes", "/var/folders"],
  ...["/home", "/root", "/mnt", "/media", "/srv"],
  ...["/tmp", "/var/tmp"],
];

/** Real paths. The nearest one above a file decides whether it can be read. */
export function listReadRules({ home, project, covered, shown }: HostView): { denied: string[]; allowed: string[] } {
  const folders = [...PERSONAL_FOLDERS, tmpdir(), project, ...(home ? [home] : []), ...covered];
  const denied = [...new Set(folders.filter(tryStat).map(realPath))];
  return { denied, allowed: shown.filter((path) => listAncestors(path).some((folder) => denied.includes(folder))) };
}

/** Returns the real path if `path` exists on the host but a command cannot read it. */
export function findDeniedTarget(config: WorkspaceConfig, path: string): string | undefined {
  const real = resolveSymlinks(path)?.real;
  if (!real) return undefined;

  const { denied, allowed } = listReadRules(getWorkspaceView(config).view);
  // Output names the workspaces by their host paths, and those are inside the state folder.
  const rules = [...denied, ...allowed, realPath(config.folder)];
  const nearest = [real, ...listAncestors(real)].find((folder) => rules.includes(folder));
  return nearest && denied.includes(nearest) ? real : undefined;
}

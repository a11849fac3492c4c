// What the sandbox shows of the machine to the commands of one goal.
import { join, resolve } from "node:path";
import { contains, statsAt, textOf } from "../sandbox/host-files.ts";
import { overlayable } from "../sandbox/sockets.ts";
import { createView, expandPath, realPath, type View } from "../sandbox/view.ts";
import type { Site } from "./site.ts";

interface SiteView {
  view: View;
  overlayable: string[];
}

/** Git follows no longer chain of borrowed object folders. */
const MAX_ALTERNATE_DEPTH = 5;

// Following PATH takes longer than a command does, so it is done once.
const views = new WeakMap<Site, SiteView>();

export function viewOf(site: Site): SiteView {
  const found = views.get(site) ?? widerViewOf(site, {});
  views.set(site, found);
  return found;
}

/** The view for one command that needs more: other programs with their installations, or other files. */
export function widerViewOf(site: Site, more: { programs?: string[]; readable?: string[] }): SiteView {
  const { env, hidden, sandbox, repository } = site;
  const { root, git } = repository.project;
  const view = createView({
    env,
    hidden,
    project: root,
    // The fixers run on goald's own Node.
    programs: [process.execPath, ...(more.programs ?? [])],
    // A model can influence what `setup` leaves, so links in that show nothing.
    venvs: site.installed.map(({ from }) => from).filter((from) => !contains(realPath(site.folder), from)),
    readable: [
      ...site.readable.map((path) => expandPath(path, env, root)),
      ...(more.readable ?? []),
      ...(git ? objectFolders(join(git.folder, "objects")) : []),
    ],
  });

  const hasOverlays = sandbox.kind === "bubblewrap" && sandbox.overlay;
  const folders = hasOverlays ? view.shown.filter((path) => statsAt(path)?.isDirectory()) : [];
  return { view, overlayable: overlayable(folders, env.PATH) };
}

/** The history of a linked worktree, or of a clone made with `--reference`, lies outside the project. */
function objectFolders(folder: string, depth = 0): string[] {
  const borrowed = depth < MAX_ALTERNATE_DEPTH ? textOf(join(folder, "info/alternates")).split("\n") : [];
  const others = borrowed.map((line) => resolve(folder, line)).filter((path) => path.endsWith("/objects"));
  return [folder, ...others.filter((path) => path !== folder).flatMap((path) => objectFolders(path, depth + 1))];
}

/** Whether a path is one of goald's own, or holds an eval's answers. */
export const isAlwaysHidden = ({ hidden }: Site, path: string) =>
  hidden.some((folder) => contains(realPath(folder), realPath(path)));

/** A sentence for each entry of `readable` that shows nothing. */
export function readableWarnings(site: Site): string[] {
  const { root } = site.repository.project;
  if (site.sandbox.kind !== "bubblewrap") return [];

  return site.readable.flatMap((entry) => {
    const path = expandPath(entry, site.env, root);
    const named = `\`readable\` names ${entry}, which`;
    const stats = statsAt(path);

    if (!stats) return `${named} does not exist${path === entry ? "" : ` (${path})`}.`;
    if (!stats.isFile() && !stats.isDirectory()) return `${named} is no file or folder. Sockets are never shown.`;
    if (contains(root, realPath(path)) && path !== root)
      return `${named} is inside the project. Use \`copyFiles\` for files that git ignores.`;
    return isAlwaysHidden(site, path) ? `${named} is private to goald and stays hidden.` : [];
  });
}

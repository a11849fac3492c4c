import { createHash } from "node:crypto";
import {
  constants,
  copyFileSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { fileAt, parentsOf } from "./file-names.ts";
import { statsOf } from "./locate.ts";

type File = string | Buffer;

/** One file's change. `before` and `after` are marks, or null where there is no file. */
export interface SwapStep {
  path: string;
  before: string | null;
  after: string | null;
}

/**
 * All that is needed to change the user's files, or to take that back from any point. `folder` is on the same disk. It
 * has the new files under `new`, and keeps the old ones under `old`. Deletions come first among the steps.
 */
export interface Swap {
  root: string;
  folder: string;
  steps: SwapStep[];
  /** The folder that the user's shell is in. It stays even if it ends up empty. */
  currentFolder: string;
}

const MAX_HASHED_BYTES = 4 * 1024 * 1024;

/** Differs once a file's content or mode does. Null where there is nothing, or a folder. */
export function markOf(file: File): string | null {
  const stats = statsOf(file);
  if (!stats || stats.isDirectory()) return null;
  if (stats.isSymbolicLink()) return `link ${readlinkSync(file, "hex")}`;

  const isHashed = stats.isFile() && stats.size <= MAX_HASHED_BYTES;
  const content = isHashed ? createHash("sha1").update(readFileSync(file)).digest("base64") : stats.mtimeMs;
  return `${stats.mode} ${stats.size} ${content}`;
}

const filesOf = ({ root, folder }: Swap, path: string, index: number) => ({
  target: fileAt(root, path),
  fresh: fileAt(join(folder, "new"), path),
  backup: join(folder, "old", String(index)),
});

/**
 * Puts the new files in place, each by one rename, so that a file that stays is never missing. Returns a path that was
 * not as expected, and the caller must then roll back.
 */
export function swapIn(swap: Swap): string | undefined {
  const { root, folder, steps } = swap;
  mkdirSync(join(folder, "old"));
  const replaced: { path: string; backup: string; before: string }[] = [];

  for (const [index, { path, before, after }] of steps.entries()) {
    const { target, fresh, backup } = filesOf(swap, path, index);
    if (!before) {
      if (!makeRoomFor(root, path) || statsOf(target)) return path;
      // Unlike a rename, a link never replaces a file that has just appeared.
      duplicate(fresh, target);
      continue;
    }

    const inode = statsOf(target)?.ino;
    if (inode === undefined) return path;
    const isSameFile = !after || duplicate(target, backup) === "link";
    if (markOf(target) !== before || statsOf(target)?.ino !== inode) return path;

    if (after) renameSync(fresh, target);
    else renameSync(target, backup);
    if (isSameFile) replaced.push({ path, backup, before });
  }

  // An editor that had a file open wrote to the old one, which is now the backup.
  const saved = replaced.find(({ backup, before }) => markOf(backup) !== before);
  if (!saved) for (const { path } of steps.filter(({ after }) => !after)) removeEmptyParents(swap, path);
  return saved?.path;
}

/**
 * Takes back as much of a swap as was done, and can itself be interrupted and run again. A file that the user has
 * changed since stays as it is. Returns the paths of those.
 */
export function rollBack(swap: Swap): string[] {
  const { root, steps } = swap;
  const kept: string[] = [];

  for (const [index, { path, before, after }] of [...steps.entries()].reverse()) {
    const { target, fresh, backup } = filesOf(swap, path, index);
    const now = markOf(target);
    if (!before) {
      if (now === after) unlinkSync(target);
      removeEmptyParents(swap, path);
    } else if (!statsOf(backup)) {
      // Without the folder there is nothing to put back. `git clean -x` removes it.
      if (now === after && !statsOf(swap.folder)) kept.push(path);
    } else if (now === after && makeRoomFor(root, path)) {
      renameSync(backup, target);
    } else if (!after || !statsOf(fresh)) {
      kept.push(path);
      // The user saved both before and after the swap, and only the backup has the first.
      if (markOf(backup) !== before) renameSync(backup, fileAt(root, `${path.replaceAll("/", "_")}.goal-backup`));
    }
  }
  return kept.reverse();
}

/** Gives a file a second name, or copies it where the disk has no hard links. It never replaces a file. */
function duplicate(from: File, to: File): "link" | "copy" {
  // On macOS, a hard link to a symbolic link leads to the link's target.
  if (statsOf(from)?.isSymbolicLink()) {
    symlinkSync(readlinkSync(from, "buffer"), to);
    return "copy";
  }
  try {
    linkSync(from, to);
    return "link";
  } catch {
    copyFileSync(from, to, constants.COPYFILE_EXCL);
    return "copy";
  }
}

/** Makes a path's folders, and removes empty folders at the path itself. False if a file is in the way of that. */
function makeRoomFor(root: string, path: string): boolean {
  if (parentsOf(path).some((parent) => statsOf(fileAt(root, parent))?.isDirectory() === false)) return false;
  mkdirSync(fileAt(root, dirname(path)), { recursive: true });
  return !statsOf(fileAt(root, path))?.isDirectory() || removeEmptyFolders(root, path);
}

function removeEmptyFolders(root: string, path: string): boolean {
  const entries = readdirSync(fileAt(root, path), { withFileTypes: true });
  const isEmpty = entries.every((entry) => entry.isDirectory() && removeEmptyFolders(root, `${path}/${entry.name}`));
  if (isEmpty) rmdirSync(fileAt(root, path));
  return isEmpty;
}

function removeEmptyParents({ root, currentFolder }: Swap, path: string): void {
  for (const parent of parentsOf(path).reverse()) {
    try {
      if (join(root, parent) !== currentFolder) rmdirSync(fileAt(root, parent));
    } catch {
      // It has something in it, or was never made.
    }
  }
}

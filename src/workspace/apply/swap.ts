import { createHash } from "node:crypto";
import {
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
import { listParentFolders, toFsPath } from "../git/file-names.ts";
import { tryLstat } from "../locate.ts";

type File = string | Buffer;

/** One file's change. `before` and `after` come from `fingerprintFile`, and are null where there is no file. */
export interface SwapStep {
  path: string;
  before: string | null;
  after: string | null;
}

/**
 * A plan for replacing files in the user's working tree, which can be rolled back from any point. `folder` is on the
 * same disk as `root`. It holds the new files under `new`, and the replaced ones under `old`. Deletions come first in
 * `steps`.
 */
export interface Swap {
  root: string;
  folder: string;
  steps: SwapStep[];
  /** The folder that the user's shell is in. It is not removed even if it ends up empty. */
  currentFolder: string;
}

const MAX_HASHED_BYTES = 4 * 1024 * 1024;

/** A string that changes when the file's content or mode does. Null for a folder or a missing file. */
export function fingerprintFile(file: File): string | null {
  const stats = tryLstat(file);
  if (!stats || stats.isDirectory()) return null;
  if (stats.isSymbolicLink()) return `link ${readlinkSync(file, "hex")}`;

  const isHashed = stats.isFile() && stats.size <= MAX_HASHED_BYTES;
  const content = isHashed ? createHash("sha1").update(readFileSync(file)).digest("base64") : stats.mtimeMs;
  return `${stats.mode} ${stats.size} ${content}`;
}

const stepPaths = ({ root, folder }: Swap, path: string, index: number) => ({
  target: toFsPath(root, path),
  fresh: toFsPath(join(folder, "new"), path),
  backup: join(folder, "old", String(index)),
  undone: join(folder, `undone-${index}`),
});

/**
 * Puts the new files in place. A rename onto a file would destroy a save that came just before it, so each old file is
 * first moved aside. If a file is not as expected, this returns its path, and the caller must roll back.
 */
export function applySwap(swap: Swap): string | undefined {
  const { root, folder, steps } = swap;
  mkdirSync(join(folder, "old"));

  for (const [index, { path, before, after }] of steps.entries()) {
    const { target, fresh, backup } = stepPaths(swap, path, index);
    if (before ? fingerprintFile(target) !== before : !makeRoomFor(root, path)) return path;
    if (before) renameSync(target, backup);
    if (after && !moveIfFree(fresh, target)) return path;
  }

  // A backup differs if the file was saved just before it was moved, or by an editor that had it open.
  const saved = steps.find(
    ({ path, before }, index) => before && fingerprintFile(stepPaths(swap, path, index).backup) !== before,
  );
  if (!saved) for (const { path } of steps.filter(({ after }) => !after)) removeEmptyParents(swap, path);
  return saved?.path;
}

/**
 * Undoes as much of a swap as was done. It is safe to interrupt and run again. Files that the user has changed since
 * are left as they are, and their paths are returned.
 */
export function rollBackSwap(swap: Swap): string[] {
  const steps = [...swap.steps.entries()];
  const kept = steps.reverse().filter(([index, step]) => !rollBackStep(swap, step, index));
  return kept.map(([, { path }]) => path).reverse();
}

/** Returns false if the file is left as it is. */
function rollBackStep(swap: Swap, { path, before, after }: SwapStep, index: number): boolean {
  const { root, folder } = swap;
  const { target, fresh, backup, undone } = stepPaths(swap, path, index);
  const isChanged = fingerprintFile(target) === after;
  // If the swap's folder is gone, as after `git clean -x`, there is no backup to restore.
  if (before && !tryLstat(backup)) return !isChanged || Boolean(tryLstat(folder));

  const restore = (file: string) =>
    fingerprintFile(target) === fingerprintFile(file) || (makeRoomFor(root, path) && moveIfFree(file, target));
  function keepAside(file: string): void {
    let name = `${path.replaceAll("/", "_")}.goal-backup`;
    while (!moveIfFree(file, toFsPath(root, name))) name += "~";
  }

  if (after && isChanged) {
    if (tryLstat(folder)) renameSync(target, undone);
    else unlinkSync(target);
  }
  // The user may have saved the file just before it was moved.
  if (tryLstat(undone) && fingerprintFile(undone) !== after && !restore(undone)) keepAside(undone);

  if (!before) removeEmptyParents(swap, path);
  if (!before || restore(backup)) return true;
  // The user's file may lack what the backup has, if the backup holds a save or the new file was never in place.
  if (fingerprintFile(backup) !== before || (after && tryLstat(fresh))) keepAside(backup);
  return false;
}

/** Moves a file, unless its new path is taken. Unlike a rename, a link never replaces a file that has just appeared. */
function moveIfFree(from: File, to: File): boolean {
  try {
    // On macOS, a hard link to a symbolic link leads to the link's target.
    if (tryLstat(from)?.isSymbolicLink()) symlinkSync(readlinkSync(from, "buffer"), to);
    else linkSync(from, to);
  } catch {
    if (tryLstat(to)) return false;
    // The disk has no hard links.
    renameSync(from, to);
    return true;
  }
  unlinkSync(from);
  return true;
}

/**
 * Creates a path's parent folders, and removes empty folders at the path itself. Returns false if a file is in the way.
 */
function makeRoomFor(root: string, path: string): boolean {
  if (listParentFolders(path).some((parent) => tryLstat(toFsPath(root, parent))?.isDirectory() === false)) return false;
  mkdirSync(toFsPath(root, dirname(path)), { recursive: true });
  return !tryLstat(toFsPath(root, path))?.isDirectory() || removeEmptyFolders(root, path);
}

function removeEmptyFolders(root: string, path: string): boolean {
  const entries = readdirSync(toFsPath(root, path), { withFileTypes: true });
  const isEmpty = entries.every((entry) => entry.isDirectory() && removeEmptyFolders(root, `${path}/${entry.name}`));
  if (isEmpty) rmdirSync(toFsPath(root, path));
  return isEmpty;
}

function removeEmptyParents({ root, currentFolder }: Swap, path: string): void {
  for (const parent of listParentFolders(path).reverse()) {
    try {
      if (join(root, parent) !== currentFolder) rmdirSync(toFsPath(root, parent));
    } catch {
      // The folder is not empty, or was never created.
    }
  }
}

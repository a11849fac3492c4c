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
import { listParentFolders, toFsPath } from "../git/file-names.ts";
import { tryLstat } from "../locate.ts";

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
});

/**
 * Puts the new files in place, each by one rename, so that a file that stays is never missing. Returns a path that was
 * not as expected, and the caller must then roll back.
 */
export function applySwap(swap: Swap): string | undefined {
  const { root, folder, steps } = swap;
  mkdirSync(join(folder, "old"));
  const replaced: { path: string; backup: string; before: string }[] = [];

  for (const [index, { path, before, after }] of steps.entries()) {
    const { target, fresh: newFile, backup } = stepPaths(swap, path, index);
    if (!before) {
      if (!makeRoomFor(root, path) || tryLstat(target)) return path;
      // Unlike a rename, a link never replaces a file that has just appeared.
      linkOrCopy(newFile, target);
      continue;
    }

    const inode = tryLstat(target)?.ino;
    if (inode === undefined) return path;
    const isSameFile = !after || linkOrCopy(target, backup) === "link";
    if (fingerprintFile(target) !== before || tryLstat(target)?.ino !== inode) return path;

    if (after) renameSync(newFile, target);
    else renameSync(target, backup);
    if (isSameFile) replaced.push({ path, backup, before });
  }

  // An editor that had a file open wrote to the old one, which is now the backup.
  const saved = replaced.find(({ backup, before }) => fingerprintFile(backup) !== before);
  if (!saved) for (const { path } of steps.filter(({ after }) => !after)) removeEmptyParents(swap, path);
  return saved?.path;
}

/**
 * Takes back as much of a swap as was done, and can itself be interrupted and run again. A file that the user has
 * changed since stays as it is. Returns the paths of those.
 */
export function rollBackSwap(swap: Swap): string[] {
  const { root, steps } = swap;
  const kept: string[] = [];

  for (const [index, { path, before, after }] of [...steps.entries()].reverse()) {
    const { target, fresh: newFile, backup } = stepPaths(swap, path, index);
    const now = fingerprintFile(target);
    if (!before) {
      if (now === after) unlinkSync(target);
      removeEmptyParents(swap, path);
    } else if (!tryLstat(backup)) {
      // Without the folder there is nothing to put back. `git clean -x` removes it.
      if (now === after && !tryLstat(swap.folder)) kept.push(path);
    } else if (now === after && makeRoomFor(root, path)) {
      renameSync(backup, target);
    } else if (!after || !tryLstat(newFile)) {
      kept.push(path);
      // The user saved both before and after the swap, and only the backup has the first.
      if (fingerprintFile(backup) !== before)
        renameSync(backup, toFsPath(root, `${path.replaceAll("/", "_")}.goal-backup`));
    }
  }
  return kept.reverse();
}

/** Gives a file a second name, or copies it where the disk has no hard links. It never replaces a file. */
function linkOrCopy(from: File, to: File): "link" | "copy" {
  // On macOS, a hard link to a symbolic link leads to the link's target.
  if (tryLstat(from)?.isSymbolicLink()) {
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
      // It has something in it, or was never made.
    }
  }
}

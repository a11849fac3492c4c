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
  rmSync,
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
});

/**
 * Puts the new files in place. Each is replaced by one rename, so it is never missing. If a file is not as expected,
 * this returns its path, and the caller must roll back.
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

  // An editor that had a file open may have saved to the old inode, which is now the backup.
  const saved = replaced.find(({ backup, before }) => fingerprintFile(backup) !== before);
  if (!saved) for (const { path } of steps.filter(({ after }) => !after)) removeEmptyParents(swap, path);
  return saved?.path;
}

/**
 * Undoes as much of a swap as was done. It is safe to interrupt and run again. Files that the user has changed since
 * are left as they are, and their paths are returned.
 */
export function rollBackSwap(swap: Swap): string[] {
  const { root, steps } = swap;
  const kept: string[] = [];

  for (const [index, { path, before, after }] of [...steps.entries()].reverse()) {
    const { target, fresh: newFile, backup } = stepPaths(swap, path, index);
    const current = fingerprintFile(target);
    if (!before) {
      if (current === after) unlinkSync(target);
      removeEmptyParents(swap, path);
    } else if (!tryLstat(backup)) {
      // If the swap's folder is gone, as after `git clean -x`, there is no backup to restore.
      if (current === after && !tryLstat(swap.folder)) kept.push(path);
    } else if (current === after && makeRoomFor(root, path)) {
      renameSync(backup, target);
    } else if (!after || !tryLstat(newFile)) {
      kept.push(path);
      // The user saved the file both before and after the swap. Only the backup has the first save, so keep it.
      if (fingerprintFile(backup) !== before)
        renameSync(backup, toFsPath(root, `${path.replaceAll("/", "_")}.goal-backup`));
    }
  }
  return kept.reverse();
}

/** The backups go first. If this is killed, the next rollback would take a backup with no new file for a done step. */
export function removeSwapFolder({ folder }: Swap): void {
  for (const path of [join(folder, "old"), folder]) rmSync(path, { recursive: true, force: true });
}

/** Hard-links a file, or copies it if the disk has no hard links. It never replaces an existing file. */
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

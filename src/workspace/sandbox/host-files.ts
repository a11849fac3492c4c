// Reads the host's files. A path that cannot be read counts as missing, because a command could not read it either.
import { type Dirent, lstatSync, readdirSync, readFileSync, readlinkSync, type Stats, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";

const MAX_LINKS = 40;

export interface Symlink {
  at: string;
  target: string;
}

export function tryRead<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export const tryStat = (path: string): Stats | undefined => tryRead(() => statSync(path, { throwIfNoEntry: false }));

export const tryReadDir = (folder: string): Dirent[] =>
  tryRead(() => readdirSync(folder, { withFileTypes: true })) ?? [];

export const tryReadText = (file: string): string =>
  (tryStat(file)?.isFile() && tryRead(() => readFileSync(file, "utf8"))) || "";

/** Whether an absolute path is this folder or lies inside it. Unlike `isWithin`, it accepts `/` as the folder. */
export const containsPath = (folder: string, path: string) =>
  folder === "/" || path === folder || path.startsWith(`${folder}/`);

/** The folders above an absolute path, nearest first. */
export const listAncestors = (path: string): string[] =>
  path === "/" ? [] : [dirname(path), ...listAncestors(dirname(path))];

/** Resolves an absolute path, and lists every symbolic link on the way. Undefined if nothing is there. */
export function resolveSymlinks(path: string): { real: string; links: Symlink[] } | undefined {
  if (!isAbsolute(path) || !tryStat(path)) return undefined;

  const links: Symlink[] = [];
  const pending = path.split("/");
  let real = "/";
  for (let part = pending.shift(); part !== undefined; part = pending.shift()) {
    const at = join(real, part);
    const target = tryRead(() => (lstatSync(at).isSymbolicLink() ? readlinkSync(at) : undefined));
    if (target === undefined) real = at;
    else if (links.push({ at, target }) > MAX_LINKS) return undefined;
    else {
      if (isAbsolute(target)) real = "/";
      pending.unshift(...target.split("/"));
    }
  }
  return { real, links };
}

/** The path with its links resolved, or the path itself if nothing is there. */
export const realPath = (path: string) => resolveSymlinks(path)?.real ?? path;

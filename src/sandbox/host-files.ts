// Looks at the machine's files. A path that cannot be read counts as missing, since a command could not read it either.
import { type Dirent, lstatSync, readdirSync, readFileSync, readlinkSync, type Stats, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";

const MAX_LINKS = 40;

export interface Link {
  at: string;
  target: string;
}

export function unlessUnreadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export const statsAt = (path: string): Stats | undefined =>
  unlessUnreadable(() => statSync(path, { throwIfNoEntry: false }));

export const entriesIn = (folder: string): Dirent[] =>
  unlessUnreadable(() => readdirSync(folder, { withFileTypes: true })) ?? [];

export const textOf = (file: string): string =>
  (statsAt(file)?.isFile() && unlessUnreadable(() => readFileSync(file, "utf8"))) || "";

/** Like `isWithin`, for absolute paths, of which one may be the root. */
export const contains = (folder: string, path: string) =>
  folder === "/" || path === folder || path.startsWith(`${folder}/`);

/** The folders above an absolute path, nearest first. */
export const parentsOf = (path: string): string[] => (path === "/" ? [] : [dirname(path), ...parentsOf(dirname(path))]);

/** Where an absolute path really leads, and every link on the way. Undefined if nothing is there. */
export function followLinks(path: string): { real: string; links: Link[] } | undefined {
  if (!isAbsolute(path) || !statsAt(path)) return undefined;

  const links: Link[] = [];
  const pending = path.split("/");
  let real = "/";
  for (let part = pending.shift(); part !== undefined; part = pending.shift()) {
    const at = join(real, part);
    const target = unlessUnreadable(() => (lstatSync(at).isSymbolicLink() ? readlinkSync(at) : undefined));
    if (target === undefined) real = at;
    else if (links.push({ at, target }) > MAX_LINKS) return undefined;
    else {
      if (isAbsolute(target)) real = "/";
      pending.unshift(...target.split("/"));
    }
  }
  return { real, links };
}

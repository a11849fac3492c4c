import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { isAbsolute } from "node:path";
import { isWithin } from "../base/paths.ts";

const MAX_LINKS = 40;

/**
 * Resolves a path and its links as a command in the workspace would. Returns it relative to the project's root, or null
 * if it leads outside. `toHostPath` maps a resolved relative path to its place on the host.
 */
export function resolveWithin(path: string, roots: string[], toHostPath: (relative: string) => string): string | null {
  const resolved: string[] = [];
  const pending: string[] = [];

  const follow = (target: string): boolean => {
    const root = roots.find((candidate) => isWithin(target, candidate));
    if (isAbsolute(target) && !root) return false;
    if (root) resolved.length = 0;
    pending.unshift(...target.slice(root?.length).split("/"));
    return true;
  };
  if (path.includes("\0") || !follow(path)) return null;

  let links = 0;
  for (let part = pending.shift(); part !== undefined; part = pending.shift()) {
    if (part === "" || part === ".") continue;
    if (part === "..") {
      if (resolved.pop() === undefined) return null;
      continue;
    }

    const target = linkTarget(toHostPath([...resolved, part].join("/")));
    if (target === null) resolved.push(part);
    else if (++links > MAX_LINKS || !follow(target)) return null;
  }
  return resolved.join("/");
}

/** Like `lstatSync`, but returns undefined on any error. */
export function tryLstat(file: string | Buffer): Stats | undefined {
  try {
    return lstatSync(file);
  } catch {
    return undefined;
  }
}

const linkTarget = (file: string) => (tryLstat(file)?.isSymbolicLink() ? readlinkSync(file) : null);

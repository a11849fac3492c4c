import { randomUUID } from "node:crypto";
import { lutimesSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { Workspace } from "../workspace/workspace.ts";

/**
 * Lends a build cache that goes by file times, as cargo's does. Such a cache takes another tree's build for this
 * one's if that is newer than these files. So one run has it alone, and the files are made newer than all it holds.
 */
export function borrowTimedCache(workspace: Workspace, name: string, paths: string[]) {
  const shelf = join(workspace.site.repository.folder, "cache", name);
  const folder = join(workspace.folder, name);
  mkdirSync(shelf, { recursive: true });

  // A rename succeeds for one taker only, across processes, and leaves no lock behind after a crash.
  const isWarm = readdirSync(shelf).some((entry) => move(join(shelf, entry), folder));
  if (!isWarm) mkdirSync(folder);

  const now = new Date();
  for (const path of isWarm ? paths : []) lutimesSync(join(workspace.root, path), now, now);
  return { name, folder, giveBack: () => move(folder, join(shelf, randomUUID())) };
}

function move(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch {
    return false;
  }
}

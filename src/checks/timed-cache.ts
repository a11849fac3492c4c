import { randomUUID } from "node:crypto";
import { lutimesSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { cacheAccess, copyCache } from "../workspace/toolchain-cache.ts";
import type { Workspace } from "../workspace/workspace.ts";

export interface TimedCache {
  folder: string;
  /** The run must see it through an overlay. */
  isOverlaid: boolean;
  giveBack(): void;
}

/**
 * Lends a build cache that goes by file times, as cargo's does. Such a cache takes another tree's build for this
 * one's if that is newer than these files. So one run has it alone, and the files are made newer than all it holds.
 */
export async function borrowTimedCache(
  workspace: Workspace,
  { name, paths, signal }: { name: string; paths: string[]; signal: AbortSignal },
): Promise<TimedCache> {
  const cache = await takeWarmest(workspace, name, signal);

  const now = new Date();
  for (const path of paths) lutimesSync(join(workspace.root, path), now, now);
  return cache;
}

/** Caches wait on two shelves: the project's, and one that ends with the goal, for what a change's code has touched. */
async function takeWarmest(workspace: Workspace, name: string, signal: AbortSignal): Promise<TimedCache> {
  const { site } = workspace;
  const access = cacheAccess(workspace);
  const projectShelf = join(site.repository.folder, "cache", name);
  const shelf = access === "share" ? projectShelf : join(site.folder, "cache", name);

  const folder = join(workspace.folder, name);
  const writable = { folder, isOverlaid: false, giveBack: () => putOn(shelf, folder) };
  if (takeFrom(shelf, folder)) return writable;

  const original = `${folder}-original`;
  if (access === "share" || !takeFrom(projectShelf, original)) {
    mkdirSync(folder);
    return writable;
  }

  const giveBack = () => putOn(projectShelf, original);
  if (access === "overlay") return { folder: original, isOverlaid: true, giveBack };

  await copyCache(original, folder, signal).finally(giveBack);
  return writable;
}

/** A rename succeeds for one taker only, across processes, and leaves no lock behind after a crash. */
function takeFrom(shelf: string, to: string): boolean {
  mkdirSync(shelf, { recursive: true });
  return readdirSync(shelf).some((entry) => move(join(shelf, entry), to));
}

const putOn = (shelf: string, folder: string) => move(folder, join(shelf, randomUUID()));

function move(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch {
    return false;
  }
}

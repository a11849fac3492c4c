import { randomUUID } from "node:crypto";
import { lutimesSync, mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { cacheAccess, copyCache } from "../workspace/toolchain-cache.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { ECOSYSTEMS } from "./ecosystems/index.ts";

/** The variables that name a project's build caches. */
export const listBuildCaches = (paths: string[]) =>
  ECOSYSTEMS.flatMap((ecosystem) => ecosystem.buildCacheVariable?.(paths) ?? []);

interface BuildCache {
  folder: string;
  /** The run must write to an overlay, so that the cache itself stays unchanged. */
  isOverlaid: boolean;
  release(): void;
}

/**
 * Borrows a build cache that relies on file times, as cargo's does. Such a cache would reuse another tree's build if
 * that build is newer than these files. So only one run uses it at a time, and the files are touched first.
 */
export async function borrowBuildCache(
  workspace: Workspace,
  { name, paths, signal }: { name: string; paths: string[]; signal: AbortSignal },
): Promise<BuildCache> {
  const cache = await takeCache(workspace, name, signal);

  const now = new Date();
  for (const path of paths) lutimesSync(join(workspace.root, path), now, now);
  return cache;
}

/**
 * Idle caches are kept in two pools. The project's pool outlives the goal. The goal's pool is for caches that a
 * change's code could have written to.
 */
async function takeCache(workspace: Workspace, name: string, signal: AbortSignal): Promise<BuildCache> {
  const { config } = workspace;
  const access = cacheAccess(workspace);
  const projectPool = join(config.repository.folder, "cache", name);
  const pool = access === "share" ? projectPool : join(config.folder, "cache", name);

  const folder = join(workspace.folder, name);
  const writable = { folder, isOverlaid: false, release: () => returnToPool(pool, folder) };
  if (takeFromPool(pool, folder)) return writable;

  const original = `${folder}-original`;
  if (access === "share" || !takeFromPool(projectPool, original)) {
    mkdirSync(folder);
    return writable;
  }

  const release = () => returnToPool(projectPool, original);
  if (access === "overlay") return { folder: original, isOverlaid: true, release };

  await copyCache(original, folder, signal).finally(release);
  return writable;
}

/** Takes a cache by renaming it. A rename succeeds in only one process, and leaves no lock behind after a crash. */
function takeFromPool(pool: string, to: string): boolean {
  mkdirSync(pool, { recursive: true });
  return readdirSync(pool).some((entry) => move(join(pool, entry), to));
}

const returnToPool = (pool: string, folder: string) => move(folder, join(pool, randomUUID()));

function move(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch {
    return false;
  }
}

import { existsSync, mkdirSync } from "node:fs";
import { rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { copyInstalled } from "./installed.ts";
import type { Workspace } from "./workspace.ts";

/**
 * How a command gets the toolchain cache. The checks of later goals trust that cache, so only the user's own code may
 * write to it directly. Other code gets an overlay, or a copy that is removed when the goal ends.
 */
export function cacheAccess({ config, purpose, tree }: Workspace): "share" | "overlay" | "copy" {
  // Checks never read the work cache, so it needs no protection. Unconfined commands could write to any cache anyway.
  if (purpose === "work" || !config.sandbox.guarantees.confinesFiles || config.mayFillCache?.(tree)) return "share";
  return config.sandbox.guarantees.hasOverlays ? "overlay" : "copy";
}

/** The folder that a command finds in `XDG_CACHE_HOME`. */
export async function prepareCacheFolder(workspace: Workspace, signal: AbortSignal): Promise<string> {
  const { config, purpose } = workspace;
  const shared = join(config.repository.folder, "cache", purpose);
  mkdirSync(shared, { recursive: true });
  if (cacheAccess(workspace) !== "copy") return shared;

  const own = join(config.folder, "cache", purpose);
  if (existsSync(own)) return own;

  const draft = join(workspace.folder, "cache");
  await copyCache(shared, draft, signal);
  mkdirSync(dirname(own), { recursive: true });
  // The rename fails if another check of this goal made its copy first. That copy is then used.
  await rename(draft, own).catch(() => {});
  return own;
}

/** Copies a cache. A failed copy is not an error, because tools rebuild what is missing. */
export const copyCache = (from: string, to: string, signal: AbortSignal) =>
  copyInstalled({ path: "", from, isFolder: true }, to, signal).catch(() => signal.throwIfAborted());

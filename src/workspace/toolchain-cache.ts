import { existsSync, mkdirSync } from "node:fs";
import { rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { copyInstalled } from "./installed.ts";
import type { Workspace } from "./workspace.ts";

/**
 * How a command gets a cache that the checks of later goals trust. Only the user's own code may write to that. Any
 * other gets an overlay that ends with the command, or else a copy that ends with the goal.
 */
export function cacheAccess({ config, purpose, tree }: Workspace): "share" | "overlay" | "copy" {
  // No check reads the cache of work, and without bubblewrap a command can write wherever it likes.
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
  // If another check of this goal was quicker, its copy serves.
  await rename(draft, own).catch(() => {});
  return own;
}

/** What could not be copied is built again. */
export const copyCache = (from: string, to: string, signal: AbortSignal) =>
  copyInstalled({ path: "", from, isFolder: true }, to, signal).catch(() => signal.throwIfAborted());

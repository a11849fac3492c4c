// Garbage collection, backup and restore run one at a time. Otherwise the collector could delete git objects that the
// database being copied still refers to.
import { setTimeout as delay } from "node:timers/promises";
import { UserError } from "../../base/errors.ts";
import type { Paths } from "../../base/paths.ts";
import { takeLock } from "../../state/store/lock.ts";
import type { Caller } from "../caller.ts";

const MAX_WAIT_MS = 5 * 60_000;
const RETRY_MS = 200;

export const takeMaintenanceLock = (paths: Paths) => takeLock(paths.state, "gc");

export async function waitForMaintenanceLock(paths: Paths, { signal, warn }: Caller) {
  for (let waitedMs = 0; waitedMs < MAX_WAIT_MS; waitedMs += RETRY_MS) {
    const lock = takeMaintenanceLock(paths);
    if (lock) return lock;

    if (!waitedMs) warn("Waiting for another gc, backup or restore to end.");
    await delay(RETRY_MS, undefined, { signal });
  }
  throw new UserError("Another gc, backup or restore is still under way, so nothing was done. Try again later.");
}

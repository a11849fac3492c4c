// gc, backup and restore run one at a time: gc could delete objects that a database being copied still names.
import { setTimeout as delay } from "node:timers/promises";
import type { Paths } from "../config/paths.ts";
import { UserError } from "../config/user-error.ts";
import { takeLock } from "../store/lock.ts";
import type { Caller } from "./caller.ts";

const MAX_WAIT_MS = 5 * 60_000;
const RETRY_MS = 200;

export const takeUpkeepLock = (paths: Paths) => takeLock(paths.state, "gc");

export async function waitForUpkeepLock({ paths, signal, warn }: Caller) {
  for (let waitedMs = 0; waitedMs < MAX_WAIT_MS; waitedMs += RETRY_MS) {
    const lock = takeUpkeepLock(paths);
    if (lock) return lock;

    if (!waitedMs) warn("Waiting for another gc, backup or restore to end.");
    await delay(RETRY_MS, undefined, { signal });
  }
  throw new UserError("Another gc, backup or restore is still under way, so nothing was done. Try again later.");
}

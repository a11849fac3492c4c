import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openDatabase, sqliteCode } from "./driver.ts";
import { createPrivateFile } from "./store.ts";

const RETRY_MS = 50;

/**
 * Takes an exclusive lock, or returns null if another process has it. SQLite provides the operating system's file lock,
 * which is released however the process ends. Unlike a pid file, it cannot go stale.
 */
export function takeLock(state: string, name = "daemon"): { release(): void } | null {
  const file = join(state, `${name}.lock`);
  createPrivateFile(file);
  const lock = openDatabase(file, { timeout: 0 });
  try {
    lock.pragma("journal_mode = MEMORY");
    lock.exec("BEGIN IMMEDIATE");
    return { release: () => void lock.close() };
  } catch (error) {
    lock.close();
    if (sqliteCode(error) === "SQLITE_BUSY") return null;
    throw error;
  }
}

/** Takes a lock once its holder has released it. `onWait` is called if that is not at once. */
export async function waitForLock(folder: string, name: string, signal: AbortSignal, onWait?: () => void) {
  let lock = takeLock(folder, name);
  if (!lock) onWait?.();
  while (!lock) {
    await sleep(RETRY_MS);
    signal.throwIfAborted();
    lock = takeLock(folder, name);
  }
  return lock;
}

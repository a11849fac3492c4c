import { join } from "node:path";
import { openDatabase, sqliteCode } from "./driver.ts";
import { createPrivateFile } from "./store.ts";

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

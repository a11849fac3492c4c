import { join } from "node:path";
import Database from "better-sqlite3";
import { createPrivateFile, sqliteCode } from "./store.ts";

/**
 * Takes a lock that only one process can hold, or returns null. It is a lock of the operating system's, borrowed
 * from SQLite, so it goes with its process however that ends, and no pid file can go stale.
 */
export function takeLock(state: string, name = "daemon"): { release(): void } | null {
  const file = join(state, `${name}.lock`);
  createPrivateFile(file);
  const lock = new Database(file, { timeout: 0 });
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

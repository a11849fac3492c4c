import { join } from "node:path";
import Database from "better-sqlite3";
import { sqliteCode } from "../store/store.ts";

/**
 * Takes the lock that only one daemon can hold, or returns null. It is a lock of the operating system's, borrowed
 * from SQLite, so it goes with its process however that ends, and no pid file can go stale.
 */
export function takeLock(state: string): { release(): void } | null {
  const lock = new Database(join(state, "daemon.lock"), { timeout: 0 });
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

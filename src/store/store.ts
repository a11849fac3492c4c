import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { makePrivateFolder } from "../config/paths.ts";
import { UserError } from "../config/user-error.ts";
import { MIGRATIONS } from "./migrations.ts";

export interface Store {
  /** A prepared statement, compiled once. */
  sql<Row = unknown>(source: string): Database.Statement<unknown[], Row>;
  /** An immediate transaction, synced to disk when it returns. */
  write<Result>(work: () => Result): Result;
  close(): void;
}

const BUSY_TIMEOUT_MS = 60_000;

export const storeFile = (state: string) => join(state, "goal.db");

export function openStore(state: string): Store {
  const database = open(state);
  const statements = new Map<string, Database.Statement>();
  const transaction = database.transaction((work: () => unknown) => work());

  return {
    sql<Row>(source: string) {
      const statement = statements.get(source) ?? database.prepare(source);
      statements.set(source, statement);
      return statement as Database.Statement<unknown[], Row>;
    },
    write: <Result>(work: () => Result) => transaction.immediate(work) as Result,
    close: () => void database.close(),
  };
}

function open(state: string): Database.Database {
  makePrivateFolder(state);
  createPrivately(storeFile(state));

  const database = new Database(storeFile(state), { timeout: BUSY_TIMEOUT_MS });
  try {
    enterWalMode(database);
    // The driver's default for WAL can lose acknowledged writes in a power cut.
    database.pragma("synchronous = FULL");
    migrate(database);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

function createPrivately(file: string): void {
  try {
    // Never opens an existing file: closing any descriptor of it would drop this process's SQLite locks.
    closeSync(openSync(file, "wx", 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

/** SQLite skips its busy timeout when two processes switch a new file to WAL at once. */
function enterWalMode(database: Database.Database): void {
  const deadline = Date.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      database.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if (!sqliteCode(error)?.startsWith("SQLITE_BUSY") || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5 + Math.random() * 20);
    }
  }
}

function migrate(database: Database.Database): void {
  const version = () => database.pragma("user_version", { simple: true }) as number;
  if (version() === MIGRATIONS.length) return;

  const upgrade = database.transaction(() => {
    if (version() > MIGRATIONS.length) {
      throw new UserError(`${database.name} was written by a newer goald. Upgrade goald to open it.`);
    }
    for (const migration of MIGRATIONS.slice(version())) database.exec(migration);
    database.pragma(`user_version = ${MIGRATIONS.length}`);
  });
  upgrade.immediate();
}

export const sqliteCode = (error: unknown) => (error instanceof Database.SqliteError ? error.code : undefined);

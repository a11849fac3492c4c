import { chmodSync, closeSync, existsSync, openSync, readdirSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import type Database from "better-sqlite3";
import { UserError } from "../../base/errors.ts";
import { makePrivateFolder } from "../../base/paths.ts";
import { hasWords } from "../../base/text.ts";
import { openDatabase, sqliteCode } from "./driver.ts";
import { StoreDamaged } from "./faults.ts";
import { MIGRATIONS } from "./migrations/index.ts";

export interface Store {
  /** A prepared statement, compiled once. */
  sql<Row = unknown>(source: string): Database.Statement<unknown[], Row>;
  /** An immediate transaction, synced to disk when it returns. */
  write<Result>(work: () => Result): Result;
  /**
   * Runs `work` without syncing to disk. Its writes survive a crash of the process, but may not survive a power cut.
   */
  unsynced(work: () => void): void;
  /** Copies the id of a new goal to the marker file. */
  noteGoalId(id: number): void;
  /** Whether a newer goald has migrated the database since it was opened. */
  isOutdated(): boolean;
  /** A value that changes whenever any process writes to the database. */
  revision(): string;
  /** Frees the disk space of deleted rows. */
  shrink(): void;
  close(): void;
}

const BUSY_TIMEOUT_MS = 60_000;

export const storeFile = (state: string) => join(state, "goal.db");

/**
 * This file shows that a database was created here, so that a lost one is not mistaken for a first run. It also holds
 * the last goal id, from which a restore continues.
 */
export const markerFile = (state: string) => join(state, "goal.db.created");

const readSchemaVersion = (database: Database.Database) => database.pragma("user_version", { simple: true }) as number;

export function openStore(state: string): Store {
  const database = open(state);
  const statements = new Map<string, Database.Statement>();
  const transaction = database.transaction((work: () => unknown) => work());
  let marker: number | undefined;

  return {
    sql<Row>(source: string) {
      const statement = statements.get(source) ?? database.prepare(source);
      statements.set(source, statement);
      return statement as Database.Statement<unknown[], Row>;
    },
    write: <Result>(work: () => Result) => transaction.immediate(work) as Result,
    unsynced(work) {
      // SQLite cannot change this setting inside a transaction, so the writes are synced with that transaction.
      if (database.inTransaction) return work();
      database.exec("PRAGMA synchronous = NORMAL");
      try {
        work();
      } finally {
        database.exec("PRAGMA synchronous = FULL");
      }
    },
    noteGoalId(id) {
      try {
        marker ??= openSync(markerFile(state), "r+");
        writeSync(marker, String(id), 0);
      } catch {
        // The copy matters only if the database is lost, so a failure here must not stop the goal.
      }
    },
    isOutdated: () => readSchemaVersion(database) > MIGRATIONS.length,
    revision: () => String(database.prepare("SELECT *, total_changes() FROM pragma_data_version").raw().get()),
    shrink: () => void database.exec("VACUUM; PRAGMA wal_checkpoint(PASSIVE)"),
    close() {
      if (marker !== undefined) closeSync(marker);
      marker = undefined;
      database.close();
    },
  };
}

function open(state: string): Database.Database {
  const isKnown = existsSync(markerFile(state));
  if (isKnown && !statSync(storeFile(state), { throwIfNoEntry: false })?.size) throw new StoreDamaged();

  // Permissions are tightened only on a new state folder that holds nothing but goald's own files.
  const isOurs =
    !isKnown &&
    readdirSync(makePrivateFolder(state)).every((name) =>
      /^(config\.yaml|env|goals|teams|projects|backups|quick-start|swept|gc\.lock|daemon\..*|goal\.db.*)$/.test(name),
    );
  if (isOurs && statSync(state).uid === process.getuid?.()) chmodSync(state, 0o700);
  createPrivateFile(storeFile(state));

  const database = openDatabase(storeFile(state), { timeout: BUSY_TIMEOUT_MS });
  try {
    // A commit changes a few bytes in many pages and writes each page whole, so small pages are faster.
    if (!isKnown) database.pragma("page_size = 2048");
    enterWalMode(database);
    // The driver's default for WAL can lose acknowledged writes in a power cut.
    database.pragma("synchronous = FULL");
    // SQLite counts this in pages. With pages of half the usual size, it would sync a checkpoint twice as often.
    database.pragma("wal_autocheckpoint = 2000");
    // The driver's default cache would grow to 16 MB in a daemon, with pages that the operating system caches anyway.
    database.pragma("cache_size = -2000");
    database.function("has_words", (text, query) => Number(hasWords(String(text), String(query))));
    if (isKnown && readSchemaVersion(database) === 0) throw new StoreDamaged();
    migrate(database);
    if (!isKnown) createPrivateFile(markerFile(state));
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

export function createPrivateFile(file: string): void {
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
  const version = () => readSchemaVersion(database);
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

/** Reads a database that is not in use as a store, such as a backup's, without migrating it. */
export function readStore<Result>(file: string, read: (database: Database.Database) => Result): Result {
  const database = openDatabase(file, { readonly: true, fileMustExist: true });
  try {
    return read(database);
  } finally {
    database.close();
  }
}

/** Whether this file is an undamaged database that this version can open. */
export function isStoreIntact(file: string): boolean {
  try {
    return readStore(file, (database) => {
      const version = readSchemaVersion(database);
      const isKnown = version > 0 && version <= MIGRATIONS.length;
      return isKnown && database.pragma("integrity_check", { simple: true }) === "ok";
    });
  } catch {
    return false;
  }
}

/** Unlike copying the file, this includes the commits that are still in its write-ahead log. */
export function copyStore(from: string, to: string): void {
  createPrivateFile(to);
  readStore(from, (database) => database.prepare("VACUUM INTO ?").run(to));
}

/**
 * Moves the write-ahead log into the database file, unless that is damaged. Returns false if another process prevents
 * it.
 */
export function flushStore(file: string): boolean {
  if (!isStoreIntact(file)) return true;

  const database = openDatabase(file, { timeout: BUSY_TIMEOUT_MS });
  try {
    return database.pragma("wal_checkpoint(TRUNCATE)", { simple: true }) === 0;
  } finally {
    database.close();
  }
}

// Chooses between two versions of better-sqlite3. Version 13 has its binaries in the package, so it needs no install
// script. Version 12 downloads or compiles its binary, and serves the machines that 13 does not.
import type Database from "better-sqlite3";
import { UserError } from "../../base/errors.ts";
import { requireDriver } from "./require-driver.ts";

let driver: typeof Database | undefined;

export function openDatabase(file: string, options?: Database.Options): Database.Database {
  driver ??= loadDriver(Number(process.versions.napi), requireDriver);
  return new driver(file, options);
}

export const sqliteCode = (error: unknown) => (driver && error instanceof driver.SqliteError ? error.code : undefined);

export function loadDriver(nodeApiVersion: number, load: (name: string) => unknown): typeof Database {
  // Version 13 crashes the process without Node-API 10, which came with Node 22.14. On Linux it also needs glibc 2.34.
  const names = nodeApiVersion >= 10 ? ["better-sqlite3-13", "better-sqlite3"] : ["better-sqlite3"];
  const causes: string[] = [];
  for (const name of names) {
    try {
      const candidate = load(name) as typeof Database;
      // The binary is loaded only when a database is opened.
      new candidate(":memory:").close();
      return candidate;
    } catch (error) {
      causes.push(`  ${name}: ${(error as Error).message.split("\n")[0]}`);
    }
  }

  const advice =
    nodeApiVersion >= 10
      ? "Install goald again with this version of Node, and without --omit=optional. " +
        "On Linux with a glibc before 2.34, also pass --allow-scripts=better-sqlite3 and not --ignore-scripts."
      : "Install goald again with Node 22.14 or later, which needs no compiler. " +
        "To stay on this version, install a C++ compiler, make and Python, and install goald without --ignore-scripts.";
  throw new UserError([`goald cannot load SQLite on Node ${process.versions.node}.`, ...causes, advice].join("\n"));
}

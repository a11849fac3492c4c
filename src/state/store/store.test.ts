import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { scratch } from "../../../test/support/scratch.ts";
import { MIGRATIONS } from "./migrations/index.ts";
import { openStore, storeFile } from "./store.ts";

test("a new store is private, migrated, and synced on every write", () => {
  const state = scratch();
  const store = openStore(state);
  const pragma = (name) => store.sql(`PRAGMA ${name}`).pluck().get();

  expect(["user_version", "journal_mode", "synchronous"].map(pragma)).toEqual([MIGRATIONS.length, "wal", 2]);
  expect(statSync(storeFile(state)).mode & 0o777).toBe(0o600);
  store.close();
});

test("a store from a newer version is refused", () => {
  const state = scratch();
  const store = openStore(state);
  store.sql(`PRAGMA user_version = ${MIGRATIONS.length + 1}`).run();
  store.close();

  expect(() => openStore(state)).toThrow("newer goald");
});

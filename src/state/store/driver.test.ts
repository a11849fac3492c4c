import { expect, test } from "vitest";
import { loadDriver, openDatabase, sqliteCode } from "./driver.ts";

class Working {
  close() {}
}
class WithoutBinary {
  constructor() {
    throw new Error("Could not locate the bindings file.\n → build/better_sqlite3.node");
  }
}

function tryDrivers(nodeApiVersion: number, packages: Record<string, unknown>) {
  const tried: string[] = [];
  loadDriver(nodeApiVersion, (name) => {
    tried.push(name);
    if (!packages[name]) throw new Error(`Cannot find module '${name}'`);
    return packages[name];
  });
  return tried;
}

test("version 13 is used where Node supports it, even if version 12 was never built", () => {
  expect(tryDrivers(10, { "better-sqlite3-13": Working, "better-sqlite3": WithoutBinary })).toEqual([
    "better-sqlite3-13",
  ]);
});

test("version 13 is never loaded by a Node that it would crash", () => {
  expect(tryDrivers(9, { "better-sqlite3-13": Working, "better-sqlite3": Working })).toEqual(["better-sqlite3"]);
});

test("version 12 is used where the binary of version 13 does not load", () => {
  expect(tryDrivers(10, { "better-sqlite3-13": WithoutBinary, "better-sqlite3": Working })).toEqual([
    "better-sqlite3-13",
    "better-sqlite3",
  ]);
});

test("with no working driver, the error gives the cause and the cure for this Node", () => {
  expect(() => tryDrivers(9, { "better-sqlite3": WithoutBinary })).toThrow(
    /better-sqlite3: Could not locate the bindings file\.\nInstall goald again with Node 22\.14.*C\+\+ compiler/,
  );
  expect(() => tryDrivers(10, {})).toThrow(/Cannot find module 'better-sqlite3-13'.*--omit=optional/s);
});

test("an error of the loaded driver has a code, and no other error has one", () => {
  const database = openDatabase(":memory:");
  expect(() => database.exec("nonsense")).toThrow(expect.toSatisfy((error) => sqliteCode(error) === "SQLITE_ERROR"));
  expect(sqliteCode(Object.assign(new Error(), { code: "SQLITE_ERROR" }))).toBeUndefined();
  database.close();
});

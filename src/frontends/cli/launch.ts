#!/usr/bin/env node
// Runs the bundle of main.ts with the code that V8 compiled for the same command last time.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { findPaths } from "../../base/paths.ts";
import { buildId, readStartupCache, writeStartupCache } from "../../base/startup-cache.ts";

/** Each takes milliseconds to load, and is imported by more commands than call it. */
const SELDOM_USED = ["node:child_process", "node:crypto", "node:fs/promises", "croner"];

const filename = join(__dirname, "command.js");
const { state } = findPaths(process.env);
const command = /^(?:--)?([a-z]{2,20})$/.exec(process.argv[2] ?? "")?.[1] ?? "add";
// V8 itself compares only the length of the source.
const origin = `${buildId} ${process.version} ${process.arch}`;

const cachedData = readStartupCache(state, `${command}.code`, origin);
// The bundle is ASCII, and one function.
const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });

// By the end, V8 has compiled all that this command needs.
if (!cachedData || script.cachedDataRejected) {
  process.once("exit", (code) => {
    if (code === 0) writeStartupCache(state, `${command}.code`, origin, () => script.createCachedData());
  });
}
script.runInThisContext()(requireLazily, filename);

function requireLazily(name: string): unknown {
  if (!SELDOM_USED.includes(name)) return require(name);
  return new Proxy({}, { get: (_, key) => require(name)[key], getPrototypeOf: () => require(name) });
}

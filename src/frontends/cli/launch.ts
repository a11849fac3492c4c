#!/usr/bin/env node
// The entry point of the `goal` command. It runs the bundle of main.ts with V8's code cache from the last run of the
// same subcommand, which saves parsing and compiling it again.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { findPaths } from "../../base/paths.ts";
import { buildId, readStartupCache, writeStartupCache } from "../../base/startup-cache.ts";

/** Each of these takes milliseconds to load, and most commands that import it never call it. */
const SELDOM_USED = ["node:child_process", "node:crypto", "node:fs/promises", "croner"];

const filename = join(__dirname, "command.js");
const { state } = findPaths(process.env);
const command = /^(?:--)?([a-z]{2,20})$/.exec(process.argv[2] ?? "")?.[1] ?? "add";
// V8 checks only the source's length before it uses a cache, so the cache is also keyed by the build.
const origin = `${buildId} ${process.version} ${process.arch}`;

const cachedData = readStartupCache(state, `${command}.code`, origin);
// The build writes the bundle as ASCII.
const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });

// The cache is saved at exit, when V8 has compiled every function that this subcommand calls.
if (!cachedData || script.cachedDataRejected) {
  process.once("exit", (code) => {
    if (code === 0) writeStartupCache(state, `${command}.code`, origin, () => script.createCachedData());
  });
}

type Chunk = (require: typeof load, module: { exports?: unknown }, filename: string) => void;
const chunks: Record<string, Chunk> = script.runInThisContext();
const loaded = new Map<string, { exports?: unknown }>();
load("./main.js");

/** The bundle's `require`. A name is one of its chunks, a package or a module of Node. */
function load(name: string): unknown {
  if (SELDOM_USED.includes(name))
    return new Proxy({}, { get: (_, key) => require(name)[key], getPrototypeOf: () => require(name) });

  const chunk = chunks[name];
  if (!chunk) return require(name);
  if (!loaded.has(name)) {
    const module = {};
    chunk(load, module, filename);
    loaded.set(name, module);
  }
  return loaded.get(name)?.exports;
}

// Runs before every test file, so that no real key, endpoint or setting can reach the code under test.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

const KEPT = /^(PATH|CI|TMPDIR|RUSTUP_HOME|NODE_ENV|VITEST.*)$/;

process.env.RUSTUP_HOME ??= join(homedir(), ".rustup");
for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name];

// Test projects link to tools in this checkout. The sandbox shows folders that are on PATH.
for (const tools of ["node_modules", "test/toolchains"])
  process.env.PATH += `:${join(import.meta.dirname, "../..", tools)}`;

const home = realpathSync(mkdtempSync(join(tmpdir(), "goal-home-")));
Object.assign(process.env, { HOME: home, GOAL_HOME: join(home, "state"), LANG: "C.UTF-8", TZ: "UTC" });
afterAll(() => rmSync(home, { recursive: true, force: true }));

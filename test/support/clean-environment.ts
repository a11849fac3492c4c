// Runs before every test file, so that no real key, endpoint or setting can reach the code under test.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, vi } from "vitest";

const KEPT_VARIABLES = /^(PATH|CI|TMPDIR|RUSTUP_HOME|NODE_ENV|VITEST.*)$/;

process.env.RUSTUP_HOME ??= join(homedir(), ".rustup");
for (const name of Object.keys(process.env)) if (!KEPT_VARIABLES.test(name)) delete process.env[name];

// Test projects link to tools in these folders, and the sandbox shows a folder only if it is on PATH.
const originalPath = process.env.PATH;
const toolFolders = ["node_modules", "test/toolchains"].map((folder) => join(import.meta.dirname, "../..", folder));
process.env.PATH = [originalPath, ...toolFolders].join(":");

const home = realpathSync(mkdtempSync(join(tmpdir(), "goal-home-")));
Object.assign(process.env, { HOME: home, GOAL_HOME: join(home, "state"), LANG: "C.UTF-8", TZ: "UTC" });

// The next test file runs in the same process.
afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  process.env.PATH = originalPath;
  rmSync(home, { recursive: true, force: true });
});

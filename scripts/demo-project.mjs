import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");

export const GOAL = join(root, "dist/goal.js");

/** Makes the broken demo project a git repository in this folder, with TypeScript installed from our own copy. */
export function createDemoProject(folder, changes = {}) {
  cpSync(join(root, "data/demo"), folder, { recursive: true });
  for (const [name, content] of Object.entries({ ".gitignore": "node_modules/\n", ...changes })) {
    writeFileSync(join(folder, name), content);
  }

  cpSync(join(root, "node_modules/typescript"), join(folder, "node_modules/typescript"), { recursive: true });
  mkdirSync(join(folder, "node_modules/.bin"));
  symlinkSync("../typescript/bin/tsc", join(folder, "node_modules/.bin/tsc"));

  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args) => execFileSync("git", args, { cwd: folder, env });
  git("init", "--quiet", "--initial-branch=main");
  git("add", "--all");
  git("-c", "user.name=demo", "-c", "user.email=demo@localhost", "commit", "--quiet", "--message=Start");
}

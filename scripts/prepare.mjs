// Builds after an install, also one from a git URL.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";

// For `npm install --global <git url>`, npm prepares a temporary clone with --global still set. That installs no
// build tools, and puts a link to the clone, which is about to be deleted, where the package should go.
if (!existsSync("node_modules/esbuild")) {
  const tools = ["ci", "--global=false", "--include=dev", "--ignore-scripts"];
  execFileSync("npm", tools, { stdio: "inherit" });
}

const target = join(process.env.npm_config_global_prefix ?? "", "lib/node_modules/goald");
const isLinked = lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink() && existsSync(target);
if (process.env._PACOTE_NO_PREPARE_ && isLinked && realpathSync(target) === process.cwd()) {
  rmSync(target);
  mkdirSync(target);
}

await import("./build.mjs");

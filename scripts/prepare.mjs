// Builds after an install, also one from a git URL.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

// For a global install from git, npm prepares a clone without installing the build tools in it.
if (!existsSync("node_modules/esbuild")) {
  execFileSync("npm", ["ci", "--global=false", "--include=dev", "--ignore-scripts"], { stdio: ["ignore", 2, 2] });
}
await import("./build.mjs");

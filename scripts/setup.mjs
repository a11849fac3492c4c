// Makes a checkout ready to run: installs dependencies if they are missing or out of date, and builds.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const installed = changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json");
// From Node 22.14 on, SQLite's binary comes in its package, and no dependency needs its install script.
const needsScripts = Number(process.versions.napi) < 10;

function npm(...args) {
  const { status } = spawnSync("npm", args, { stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

if (!installed) {
  console.error(`Installing dependencies.${needsScripts ? " This Node may compile SQLite, which takes minutes." : ""}`);
  // Without --loglevel, npm would inherit the silence of `npm run -s`.
  npm("ci", "--include=dev", "--loglevel=error", `--ignore-scripts=${!needsScripts}`);
}
// With scripts, `npm ci` has already built, through `prepare`.
if (installed || !needsScripts) npm("run", "-s", "build");

// Makes a checkout ready to run: installs dependencies if they are missing or out of date, and builds.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const installed = changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json");

if (!installed) console.error("Installing dependencies. That takes minutes where SQLite has to be compiled.");

// `npm ci` also builds, through the `prepare` script. Without --loglevel it would inherit the silence of `npm run -s`.
const args = installed ? ["run", "-s", "build"] : ["ci", "--include=dev", "--loglevel=error"];
const { status } = spawnSync("npm", args, { stdio: "inherit" });
process.exit(status ?? 1);

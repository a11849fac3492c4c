// Brings a checkout to the point where it runs: installs what is missing or out of date, and builds.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const installed = changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json");

if (!installed) console.error("Installing dependencies. That takes minutes where SQLite has to be compiled.");

// Installing builds too, through the `prepare` script. Its errors must show, though `npm run -s` hands its silence down.
const args = installed ? ["run", "-s", "build"] : ["ci", "--include=dev", "--loglevel=error"];
const { status } = spawnSync("npm", args, { stdio: "inherit" });
process.exit(status ?? 1);

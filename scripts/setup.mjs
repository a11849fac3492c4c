// Brings a checkout to the point where it runs: installs what is missing or out of date, and builds.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const installed = changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json");

// Installing builds too, through the `prepare` script.
const { status } = spawnSync("npm", installed ? ["run", "-s", "build"] : ["ci", "--include=dev"], { stdio: "inherit" });
process.exit(status ?? 1);

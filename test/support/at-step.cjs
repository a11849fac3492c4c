// Preloaded into the `goal` command to interrupt it at an exact point. It counts changes to files under STEP_FOLDERS,
// and runs the shell command STEP_DOES just before change number STEP.
const { execSync } = require("node:child_process");
const fs = require("node:fs");

const { STEP, STEP_FOLDERS, STEP_DOES } = process.env;
const CHANGES = ["rename", "link", "symlink", "unlink", "mkdir", "rmdir", "rm", "chmod", "copyFile", "writeFile"];
const isWatched = (path) => STEP_FOLDERS.split(":").some((folder) => String(path).startsWith(folder));

let step = 0;
for (const name of CHANGES.map((change) => `${change}Sync`)) {
  const original = fs[name];
  fs[name] = (...args) => {
    if (args.slice(0, 2).some(isWatched) && ++step === Number(STEP)) {
      console.error("reached the step");
      execSync(STEP_DOES, { env: { PATH: process.env.PATH, COMMAND: process.pid } });
    }
    return original(...args);
  };
}

// Runs the main job on a scratch copy of data/demo, with a scratch state folder.
import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createDemoProject, GOAL } from "./demo-project.mjs";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "goal-demo-")));
const options = { cwd: join(scratch, "project"), env: { ...process.env, GOAL_HOME: join(scratch, "state") } };

const runQuietly = (...args) => spawnSync(process.execPath, [GOAL, ...args, "--json"], options);
function runAndShow(...args) {
  console.log(`\n$ goal ${args.map((arg) => (arg.includes(" ") ? `"${arg}"` : arg)).join(" ")}`);
  return spawnSync(process.execPath, [GOAL, ...args], { ...options, stdio: "inherit" }).status;
}

// Ctrl-C ends the command that is running, and the clean-up below still happens.
process.on("SIGINT", () => {});
try {
  createDemoProject(options.cwd);
  // The project is our own, so it may run where there is no sandbox.
  runQuietly("trust");
  process.exitCode = runAndShow("fix type errors") === 0 ? runAndShow("diff", "1") : 1;
} finally {
  runQuietly("daemon", "stop");
  rmSync(scratch, { recursive: true, force: true });
}

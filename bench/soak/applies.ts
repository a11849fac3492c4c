// Applies and undoes a result while killing those commands, and notes what each recovery leaves.
import { execFileSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { findPaths, journalFolder } from "../../src/base/paths.ts";
import { isApplying } from "../../src/operations/results/apply-transaction.ts";
import { fingerprint } from "../../test/support/fingerprint.ts";
import { command, commandWith, waitFor } from "./commands.ts";

/** About as many changes to files as an apply or an undo makes, and as a recovery does. */
const STEPS = 26;
const RECOVERY_STEPS = 10;
const TIMED_SHARE = 0.25;
const MAX_TIMED_KILL_MS = 800;

/** Options that kill a command just before its nth change to the project or the journal. */
export const killAtStep = ({ folder }, step) => ({
  env: {
    ...process.env,
    NODE_OPTIONS: `--require "${resolve("test/support/at-step.cjs")}"`,
    STEP: String(step),
    STEP_FOLDERS: `${folder}/:${journalFolder(findPaths(process.env))}/`,
    STEP_DOES: "kill -9 $COMMAND",
  },
});

/** Returns whether the command was killed before its end. */
export const runUntilKilled = (options, ...args) =>
  commandWith(options, ...args).then(
    () => false,
    (error) => error.signal === "SIGKILL" || Promise.reject(error),
  );

/** What the project must hold after an apply. The goal's command makes it in a copy, without goald. */
function predictFiles({ project, options }) {
  const copy = `${project.folder}-expected`;
  cpSync(project.folder, copy, { recursive: true });
  execFileSync("sh", ["-c", options.run], { cwd: copy });
  const files = fingerprint(copy);
  rmSync(copy, { recursive: true });
  return files;
}

/** Adds the files and the database's record to `job.sightings`, and returns whether that record says applied. */
export function noteState(job, database, when, mustBeApplied) {
  const isApplied = Boolean(database.prepare("SELECT applied FROM goals WHERE id = ?").pluck().get(job.id));
  job.sightings.push({ when, isApplied, mustBeApplied, files: fingerprint(job.project.folder) });
  return isApplied;
}

export async function applyAndUndo(job, { database, random, tally }) {
  Object.assign(job, { sightings: [], appliedFiles: predictFiles(job) });

  for (const verb of ["apply", "undo"]) {
    const share = (label) => random.share(`${label} ${verb} ${job.name}`);
    const draw = (label, max) => 1 + Math.floor(share(label) * max);
    // A kill after a time also reaches the moments at which only git is working.
    const kill =
      share("timed") < TIMED_SHARE
        ? { timeout: draw("time", MAX_TIMED_KILL_MS), killSignal: "SIGKILL" }
        : killAtStep(job.project, draw("step", STEPS));
    const wasKilled = await runUntilKilled(kill, verb, job.id);
    if (wasKilled) {
      tally[`${verb}Kills`]++;
      if (await runUntilKilled(killAtStep(job.project, draw("recovery", RECOVERY_STEPS * 2)), "show", job.id)) {
        tally.recoveryKills++;
        await command("show", job.id);
      }
      // Another user's command may have taken on the recovery.
      await waitFor("the recovery", () => !isApplying(findPaths(process.env), job.project.folder));
    }

    const wanted = verb === "apply";
    if (wasKilled && noteState(job, database, `a killed ${verb}`) !== wanted) await command(verb, job.id);
    noteState(job, database, `a whole ${verb}`, wanted);
  }
}

// One fault for each audit, planted after a clean run to show that the audit can fail. The database's comes last.
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  closeSync,
  mkdirSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { digest } from "../../src/base/digest.ts";
import { killAtStep, noteState, runUntilKilled } from "./applies.ts";
import { command } from "./commands.ts";
import { openState, query } from "./database.ts";
import { listInstallRecords } from "./feature-audits.ts";
import { LIBRARY } from "./projects.ts";

const first = ({ jobs }, kind) => jobs.find((job) => job.kind === kind);

/** Changes one file in a goal's commit, by way of a clone. */
function amendResult({ root }, { project, goal }, path, text) {
  const clone = join(root, `amended-${goal.id}`);
  project.git("clone", "--quiet", "--branch", goal.branch, ".", clone);
  writeFileSync(join(clone, path), text);
  project.git("-C", clone, "commit", "--quiet", "--all", "--amend", "--no-edit");
  project.git("-C", clone, "push", "--quiet", "--force");
}

/** One that leaves something running returns the way to end it. */
export const PLANTED_FAULTS = {
  revisionWrong: (soak) =>
    void query(soak, `UPDATE goals SET original_id = NULL WHERE original_id = ${first(soak, "revised").id}`),
  pullRequestWrong({ github: { server } }) {
    const reply = server.comments.find(({ user }) => user.login !== "maintainer");
    server.addComment("comment", reply.user.login, reply.body, { number: reply.number });
  },
  ruleWrong: (soak) => void query(soak, "UPDATE rule_uses SET findings = findings * 2"),
  probeWrong: (soak) => amendResult(soak, first(soak, "tested"), "lib.js", LIBRARY.replace(">=", "<")),
  installWrong: (soak) => appendFileSync(listInstallRecords(soak)[0], "installed\n"),
  /** Kills an apply after its first edit, and deletes the journal that recovery needs. */
  async applyNotWhole(soak) {
    const job = first(soak, "applied");
    const isEdited = () => readFileSync(join(job.project.folder, "first.txt"), "utf8").startsWith("1");
    for (let step = 1; !isEdited(); step++) {
      await command("show", job.id);
      await runUntilKilled(killAtStep(job.project, step), "apply", job.id);
    }
    const journal = join(soak.state, "applies", `${digest(job.project.folder)}.started`);
    const saved = readFileSync(journal);
    rmSync(journal);
    await command("show", job.id);
    const database = openState(soak.state);
    noteState(job, database, "an apply without its journal");
    database.close();

    // The later audits must find only their own faults.
    writeFileSync(journal, saved);
    await command("show", job.id);
  },
  secretLeaked: ({ state, secrets }) => appendFileSync(join(state, "daemon.log"), secrets[0]),
  lost: (soak) => void query(soak, `DELETE FROM goals WHERE id = ${first(soak, "idle").id}`),
  finishedTwice(soak) {
    const last = `SELECT goal_id, time, type, data FROM events WHERE goal_id = ${first(soak, "honest").id} AND type = 'goal.ended'`;
    query(soak, `INSERT INTO events (goal_id, time, type, data) ${last}`);
  },
  falselyDone(soak) {
    const { project, goal } = first(soak, "command");
    project.git("branch", "--force", goal.branch, "main");
  },
  wrongEnd: (soak) => void query(soak, `UPDATE goals SET reason = 'error' WHERE id = ${first(soak, "lying").id}`),
  capPassed: (soak) =>
    void query(soak, `UPDATE model_calls SET cost_usd = cost_usd + 0.1 WHERE goal_id = ${first(soak, "costly").id}`),
  async processLeft({ projects }) {
    const stray = spawn("sleep", ["600"], { cwd: projects[0].folder });
    await once(stray, "spawn");
    return () => stray.kill();
  },
  workspaceLeft: ({ state }) => void mkdirSync(join(state, "work/1-1")),
  checkoutChanged: ({ projects }) => appendFileSync(join(projects[0].folder, "README.md"), "\n"),
  databaseDamaged(soak) {
    const [{ offset }] = query(
      soak,
      "SELECT (rootpage - 1) * page_size AS offset FROM sqlite_schema, pragma_page_size WHERE name = 'events_of_goal'",
    );
    const file = openSync(join(soak.state, "goal.db"), "r+");
    writeSync(file, Buffer.alloc(64, 0xff), 0, 64, offset);
    closeSync(file);
  },
};

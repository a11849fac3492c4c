// One fault for each audit, planted after a clean run to show that the audit can fail. The database's comes last.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, closeSync, mkdirSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { query } from "./audits.ts";

const first = ({ jobs }, kind) => jobs.find((job) => job.kind === kind);

/** One that leaves something running returns the way to end it. */
export const PLANTED_FAULTS = {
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

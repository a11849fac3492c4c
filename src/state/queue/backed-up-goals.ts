import { readStore } from "../store/store.ts";
import type { GoalSpec } from "./goal.ts";

/** The commits that a goal needs from a backup. `result` is its result's commit. */
export type BackedUpGoal = Pick<GoalSpec, "project" | "snapshot"> & { id: number; result: string | null };

/** Reads the goals that still have their work from a backup's database, without migrating or writing to it. */
export function readBackedUpGoals(file: string): BackedUpGoal[] {
  const sql = `SELECT json_object('id', id, 'project', spec -> '$.project', 'snapshot', spec -> '$.snapshot',
    'result', result ->> '$.commit') FROM goals WHERE NOT pruned`;
  const rows = readStore(file, (database) => database.prepare<[], string>(sql).pluck().all());
  return rows.map((row) => JSON.parse(row));
}

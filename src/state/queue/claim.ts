import type { Store } from "../store/store.ts";
import { appendEvent } from "../trace/log.ts";
import type { Goal } from "./goal.ts";
import { LEASE_MS } from "./lease.ts";
import { findGoal } from "./read.ts";

// The query looks only at each project's first goal, so its cost grows with the number of projects and not of goals.
const NEXT_GOAL = `
  SELECT goals.id FROM projects CROSS JOIN goals ON goals.id = (
    SELECT id FROM goals WHERE project = projects.root AND status = 'queued' AND reason IS NULL
    ORDER BY priority DESC, id LIMIT 1
  )
  ORDER BY priority DESC, (SELECT count(*) FROM goals WHERE project = projects.root AND status = 'running'), turn, goals.id
  LIMIT 1`;

const NAMED_GOAL = "SELECT id FROM goals WHERE id = ? AND status = 'queued' AND reason IS NULL";

const TAKE_LEASE = `
  UPDATE goals SET status = 'running', lease = lease + 1, lease_until = ?, started_at = coalesce(started_at, ?)
  WHERE id = ?`;

// Moves a project to the back of the rotation. One that is already last is not written, which saves syncing a page.
const END_PROJECT_TURN = `
  UPDATE projects SET turn = (SELECT max(turn) + 1 FROM projects)
  WHERE root = ? AND turn < (SELECT max(max(turn), 1) FROM projects)`;

/** Leases the next goal: the highest priority first. Within one, projects take turns, each with its oldest goal. */
export function claimGoal(store: Store, now = Date.now(), only?: number): Goal | undefined {
  return store.write(() => {
    store
      .sql("UPDATE goals SET reason = NULL, message = '', next_steps = NULL, resume_at = NULL WHERE resume_at <= ?")
      .run(now);

    const id =
      only === undefined ? store.sql<number>(NEXT_GOAL).pluck().get() : store.sql<number>(NAMED_GOAL).pluck().get(only);
    if (id === undefined) return undefined;

    store.sql(TAKE_LEASE).run(now + LEASE_MS, now, id);
    appendEvent(store, id, { type: "goal.started" });

    const goal = findGoal(store, id) as Goal;
    store.sql(END_PROJECT_TURN).run(goal.project);
    return goal;
  });
}

/** The next time at which a goal's wait ends or a lease expires. */
export function findNextQueueChange(store: Store): number | null {
  const sql = `SELECT min(time) AS time FROM (
    SELECT min(resume_at) AS time FROM goals WHERE resume_at IS NOT NULL
    UNION ALL SELECT min(lease_until) FROM goals WHERE status = 'running')`;
  return store.sql<{ time: number | null }>(sql).get()?.time ?? null;
}

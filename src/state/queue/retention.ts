import type { Store } from "../store/store.ts";
import { deleteEvents } from "../trace/log.ts";
import type { Goal } from "./goal.ts";
import { GOAL_COLUMNS, type StoredGoal, toGoal } from "./read.ts";

/** When a goal ended, or was last applied or discarded. An old result that is applied today must still be undoable. */
const LAST_ACTIVITY = `max(finished_at, coalesce(
  (SELECT max(time) FROM events
   WHERE goal_id = goals.id AND type = 'goal.reviewed' AND data ->> 'action' IN ('applied', 'discarded', 'undone')), 0))`;

// A child that was cancelled before it started takes its parent's result when it is retried.
const IS_EXPIRED = `finished_at < :cutoff AND NOT pruned AND ${LAST_ACTIVITY} < :cutoff
  AND NOT EXISTS (SELECT 1 FROM goals AS child WHERE child.after_id = goals.id
    AND (child.finished_at IS NULL OR (child.started_at IS NULL AND child.finished_at >= :cutoff)))`;

/** Goals that still have their log, that nothing has happened to since `cutoff`, and that no other goal waits for. */
export const listExpiredGoals = (store: Store, cutoff: number) =>
  store.sql<number>(`SELECT id FROM goals WHERE ${IS_EXPIRED} ORDER BY id`).pluck().all({ cutoff });

/** The last activity of the goal that will expire next. */
export function findOldestActivitySince(store: Store, cutoff: number): number | null {
  const sql = `SELECT min(time) FROM (SELECT ${LAST_ACTIVITY} AS time FROM goals WHERE NOT pruned) WHERE time >= ?`;
  return store.sql<number | null>(sql).pluck().get(cutoff) ?? null;
}

/**
 * Drops a goal's log, checkpoints and change. Its outcome, receipt and spending stay, for the trends.
 * It does nothing if the goal has been retried, applied, undone or built on since it was found expired.
 */
export function pruneGoal(store: Store, { id, lease }: Goal, cutoff: number): boolean {
  return store.write(() => {
    const sql = `UPDATE goals SET pruned = 1, result = json_set(result, '$.commit', NULL)
      WHERE id = :id AND lease = :lease AND ${IS_EXPIRED}`;
    if (!store.sql(sql).run({ id, lease, cutoff }).changes) return false;

    store.sql("DELETE FROM checkpoints WHERE goal_id = ?").run(id);
    deleteEvents(store, id);
    return true;
  });
}

/** Every commit and tree that a project's remaining goals name, and the starts of the goals that they build on. */
export function listObjectsInUse(store: Store, project: string): string[] {
  return store
    .sql<{ hash: string }>(
      `WITH kept AS (SELECT id, after_id, spec, result, applied FROM goals WHERE project = ? AND NOT pruned),
         starts (after_id, snapshot) AS (
           SELECT after_id, spec -> '$.snapshot' FROM kept
           UNION SELECT goals.after_id, spec -> '$.snapshot' FROM starts JOIN goals ON goals.id = starts.after_id),
         documents (json) AS (
           SELECT json_array(result -> '$.commit', json(applied)) FROM kept
           UNION ALL SELECT snapshot FROM starts
           UNION ALL SELECT value FROM checkpoints WHERE goal_id IN (SELECT id FROM kept))
       SELECT DISTINCT atom AS hash FROM documents, json_tree(documents.json)
       WHERE type = 'text' AND length(atom) IN (40, 64) AND atom NOT GLOB '*[^0-9a-f]*'`,
    )
    .all(project)
    .map(({ hash }) => hash);
}

/** Goals whose change nobody has taken or turned down. */
export function listUnreviewedGoals(store: Store, project: string): Goal[] {
  const sql = `SELECT ${GOAL_COLUMNS} FROM goals WHERE project = ? AND result ->> '$.commit' IS NOT NULL
    AND coalesce(review ->> 'action', 'deleted') = 'deleted'`;
  return store.sql<StoredGoal>(sql).all(project).map(toGoal);
}

/** Each project that has had a goal, as its latest goal knew it. */
export function listLatestGoalPerProject(store: Store): Goal[] {
  return store
    .sql<StoredGoal>(`SELECT ${GOAL_COLUMNS} FROM goals WHERE id IN (SELECT max(id) FROM goals GROUP BY project)`)
    .all()
    .map(toGoal);
}

import type { Store } from "../store/store.ts";
import { deleteEvents } from "../trace/log.ts";
import { deleteTranscript } from "../trace/transcript.ts";
import type { Goal } from "./goal.ts";
import { selectGoals } from "./read.ts";

/** When a goal ended, or was last applied or discarded. An old result that is applied today must still be undoable. */
const LAST_ACTIVITY = `max(finished_at, coalesce(
  (SELECT max(time) FROM events
   WHERE goal_id = goals.id AND type = 'goal.reviewed' AND data ->> 'action' IN ('applied', 'discarded', 'undone')), 0))`;

// A child that was cancelled before it started takes its parent's result when it is retried. The revisions of an open pull
// request are pushed as changes to the result that is on its branch.
const IS_EXPIRED = `finished_at < :cutoff AND NOT pruned AND ${LAST_ACTIVITY} < :cutoff
  AND NOT EXISTS (SELECT 1 FROM goals AS child WHERE child.after_id = goals.id
    AND (child.finished_at IS NULL OR (child.started_at IS NULL AND child.finished_at >= :cutoff)))
  AND NOT EXISTS (SELECT 1 FROM pull_requests WHERE goal_id = goals.id AND pull_requests.status = 'open'
    AND review ->> 'action' IS NOT 'discarded')`;

/** The unpruned goals that have had no activity since `cutoff`, and that no other goal waits for. */
export const listExpiredGoals = (store: Store, cutoff: number) =>
  store.sql<number>(`SELECT id FROM goals WHERE ${IS_EXPIRED} ORDER BY id`).pluck().all({ cutoff });

/** The last activity of the goal that will expire next. */
export function findOldestActivitySince(store: Store, cutoff: number): number | null {
  const sql = `SELECT min(time) FROM (SELECT ${LAST_ACTIVITY} AS time FROM goals WHERE NOT pruned) WHERE time >= ?`;
  return store.sql<number | null>(sql).pluck().get(cutoff) ?? null;
}

/**
 * Deletes a goal's log, transcript, checkpoints and change, but keeps its outcome, receipt and spending for the statistics. Does
 * nothing if the goal has been retried, applied, undone or built on since it was found to be expired.
 */
export function pruneGoal(store: Store, { id, lease }: Goal, cutoff: number): boolean {
  return store.write(() => {
    const sql = `UPDATE goals SET pruned = 1, result = json_set(result, '$.commit', NULL)
      WHERE id = :id AND lease = :lease AND ${IS_EXPIRED}`;
    if (!store.sql(sql).run({ id, lease, cutoff }).changes) return false;

    store.sql("DELETE FROM checkpoints WHERE goal_id = ?").run(id);
    deleteEvents(store, id);
    deleteTranscript(store, id);
    return true;
  });
}

/** Deletes the patches and transcripts of eval trials. Their outcomes are kept. */
export function deleteTrialDetailsBefore(store: Store, cutoff: number): void {
  store.sql("DELETE FROM eval_trial_details WHERE saved_at < ?").run(cutoff);
}

/** The git objects to keep: those that a project's unpruned goals name, and the snapshots of their parent goals. */
export function listObjectsInUse(store: Store, project: string): string[] {
  return store
    .sql<{ hash: string }>(
      `WITH kept AS (SELECT id, after_id, spec, result, applied FROM goals WHERE project = ? AND NOT pruned),
         starts (after_id, snapshot) AS (
           SELECT after_id, spec -> '$.snapshot' FROM kept
           UNION SELECT goals.after_id, spec -> '$.snapshot' FROM starts JOIN goals ON goals.id = starts.after_id),
         documents (json) AS (
           SELECT json_array(result -> '$.commit', json(applied), spec -> '$.revision') FROM kept
           UNION ALL SELECT snapshot FROM starts
           UNION ALL SELECT value FROM checkpoints WHERE goal_id IN (SELECT id FROM kept))
       SELECT DISTINCT atom AS hash FROM documents, json_tree(documents.json)
       WHERE type = 'text' AND length(atom) IN (40, 64) AND atom NOT GLOB '*[^0-9a-f]*'`,
    )
    .all(project)
    .map(({ hash }) => hash);
}

/** Goals whose change the user has not applied, merged or discarded. */
export function listUnreviewedGoals(store: Store, project: string): Goal[] {
  const condition = `project = ? AND result ->> '$.commit' IS NOT NULL
    AND coalesce(review ->> 'action', 'deleted') = 'deleted'`;
  return selectGoals(store, condition, project);
}

export const listLatestGoalPerProject = (store: Store) =>
  selectGoals(store, "id IN (SELECT max(id) FROM goals GROUP BY project)");

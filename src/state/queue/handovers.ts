// A submitter hands its API keys to the daemon, which keeps them in memory. These queries tell which are still needed.
import type { Store } from "../store/store.ts";

/**
 * A goal that waits for an approval or on its own question keeps its keys, because the reply may come from a process without any.
 * So does one whose pull request or reflection is pending. Any other stopped goal needs a retry, which hands over keys again.
 */
const NEEDS_KEYS = `(status IN ('queued', 'running')
  OR status = 'blocked' AND reason IN ('approval', 'plan_review', 'question')
  OR status = 'done' AND id IN (SELECT goal_id FROM pull_requests WHERE status = 'pending')
  OR id IN (SELECT goal_id FROM pending_reflections))`;

/** A goal that needs the keys of this handover. The scan starts at the newest goal, which is the usual match. */
export const findGoalNeedingKeys = (store: Store, handover: string) =>
  store
    .sql<{ id: number }>(
      `SELECT id FROM goals NOT INDEXED WHERE ${NEEDS_KEYS} AND spec ->> '$.handover' = ? ORDER BY id DESC LIMIT 1`,
    )
    .get(handover)?.id;

export const filterGoalsNeedingKeys = (store: Store, ids: number[]) =>
  store
    .sql<{ id: number }>(`SELECT id FROM goals WHERE id IN (SELECT value FROM json_each(?)) AND ${NEEDS_KEYS}`)
    .all(JSON.stringify(ids))
    .map(({ id }) => id);

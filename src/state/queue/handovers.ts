// A submitter hands its credentials to the daemon, which keeps them in memory. These queries tell which are still needed.
import type { Store } from "../store/store.ts";

/** Whether this goal, or another version of its change, has an open pull request that meets the condition. */
const hasOpenPullRequest = (condition: string) => `coalesce(original_id, id) IN (
  SELECT coalesce(pushed.original_id, pushed.id) FROM pull_requests CROSS JOIN goals AS pushed ON pushed.id = goal_id
  WHERE pull_requests.status = 'open' AND pushed.review ->> 'action' IS NOT 'discarded' AND ${condition})`;

/**
 * A goal that waits for an approval or on its own question keeps its keys, because the reply may come from a process
 * without any. So does one whose pull request or reflection is pending, or whose pull request the daemon may revise. Any
 * other stopped goal needs a retry, which hands over keys again.
 */
const NEEDS_KEYS = `(status IN ('queued', 'running')
  OR status = 'blocked' AND reason IN ('approval', 'plan_review', 'question')
  OR status = 'done' AND id IN (SELECT goal_id FROM pull_requests WHERE status = 'pending')
  OR id IN (SELECT goal_id FROM pending_reflections)
  OR ${hasOpenPullRequest("following IS NOT NULL")})`;

/** Polling a pull request needs only the login to the remote. */
const NEEDS_HANDOVER = `(${NEEDS_KEYS} OR ${hasOpenPullRequest("true")})`;

/** A goal that needs this handover. The scan starts at the newest goal, which is the usual match. */
export const findGoalNeedingHandover = (store: Store, handover: string) =>
  store
    .sql<{ id: number }>(
      `SELECT id FROM goals NOT INDEXED WHERE ${NEEDS_HANDOVER} AND spec ->> '$.handover' = ? ORDER BY id DESC LIMIT 1`,
    )
    .get(handover)?.id;

export const filterGoalsNeedingHandover = (store: Store, ids: number[]) =>
  store
    .sql<{ id: number; needsKeys: number }>(
      `SELECT id, ${NEEDS_KEYS} AS needsKeys FROM goals WHERE id IN (SELECT value FROM json_each(?)) AND ${NEEDS_HANDOVER}`,
    )
    .all(JSON.stringify(ids));

// Which goals still need the keys that their submitter handed to the daemon.
import type { Store } from "../store/store.ts";

/**
 * An approval or an answer may come from a process that has no keys, and the daemon opens a pull request by itself. Any other goal
 * that has stopped goes on only after `goal retry`, which hands over keys again.
 */
const NEEDS_KEYS = `(status IN ('queued', 'running')
  OR status = 'blocked' AND reason IN ('approval', 'plan_review', 'question')
  OR status = 'done' AND id IN (SELECT goal_id FROM pull_requests WHERE status = 'pending'))`;

/** The goal that needs the keys under this name. The search starts at the newest, which it usually is. */
export const findGoalNeedingKeys = (store: Store, handover: string) =>
  store
    .sql<{ id: number }>(
      `SELECT id FROM goals NOT INDEXED WHERE ${NEEDS_KEYS} AND spec ->> '$.handover' = ? ORDER BY id DESC LIMIT 1`,
    )
    .get(handover)?.id;

/** Those of these goals that still need their keys. */
export const filterGoalsNeedingKeys = (store: Store, ids: number[]) =>
  store
    .sql<{ id: number }>(`SELECT id FROM goals WHERE id IN (SELECT value FROM json_each(?)) AND ${NEEDS_KEYS}`)
    .all(JSON.stringify(ids))
    .map(({ id }) => id);

/** The goals that go on by themselves when this one is retried: those chained to it, directly or not, that its end blocked. */
export const listBlockedFollowers = (store: Store, id: number) =>
  store
    .sql<{ id: number }>(
      `WITH RECURSIVE followers (id) AS (
         SELECT :id UNION SELECT goals.id FROM goals JOIN followers ON after_id = followers.id WHERE reason = 'dependency')
       SELECT id FROM followers WHERE id != :id`,
    )
    .all({ id })
    .map((row) => row.id);

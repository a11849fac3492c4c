import { expireApprovals } from "../approvals/approvals.ts";
import { recordOutcome, withdrawOutcome } from "../stats/record.ts";
import type { Store } from "../store/store.ts";
import { appendEvent } from "../trace/log.ts";
import type { Ending } from "./ending.ts";

/**
 * Sets any status except running. This ends the lease, so the goal's runner can no longer write. Call it inside a
 * transaction that has checked the goal's current status.
 */
export function setStatus(store: Store, id: number, next: Ending): void {
  const { status, reason, message, nextSteps } = next;
  const resumeAt = next.status === "queued" ? next.resumeAt : undefined;
  const finishedAt = status === "queued" || status === "blocked" ? null : Date.now();

  store
    .sql(
      `UPDATE goals SET status = ?, reason = ?, message = ?, next_steps = ?, resume_at = ?, finished_at = ?,
         lease = lease + 1, lease_until = NULL
       WHERE id = ?`,
    )
    .run(status, reason, message, JSON.stringify(nextSteps), resumeAt, finishedAt, id);
  if (status === "cancelled" || status === "done") expireApprovals(store, id);
  if (status === "done") store.sql("DELETE FROM checkpoints WHERE goal_id = ?").run(id);

  // A retried goal counts once in the statistics, by its latest end. A goal that is blocked for lack of progress counts
  // as failed, even if it is then cancelled.
  if (status !== "cancelled") withdrawOutcome(store, id);
  if (finishedAt !== null || reason === "no_progress") recordOutcome(store, id, finishedAt ?? Date.now());

  if (status !== "queued") appendEvent(store, id, { type: "goal.ended", status, reason, message, nextSteps });
  else appendEvent(store, id, reason ? { type: "goal.waiting", reason, message, nextSteps } : { type: "goal.queued" });
}

export const READY: Ending = { status: "queued", reason: null, message: "" };

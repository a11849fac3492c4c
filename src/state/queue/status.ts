import { expireApprovals } from "../approvals/approvals.ts";
import { recordOutcome, withdrawOutcome } from "../stats/record.ts";
import type { Store } from "../store/store.ts";
import { appendEvent } from "../trace/log.ts";
import type { Ending } from "./ending.ts";

/**
 * The one statement that moves a goal to any status but running. It ends the lease, so that whoever held the goal can
 * no longer write. Call it inside a transaction that has checked where the goal is coming from.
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

  // A goal that is retried counts once, by its latest end. One that is stuck has failed, and cancelling leaves it so.
  if (status !== "cancelled") withdrawOutcome(store, id);
  if (finishedAt !== null || reason === "no_progress") recordOutcome(store, id, finishedAt ?? Date.now());

  if (status !== "queued") appendEvent(store, id, { type: "goal.ended", status, reason, message, nextSteps });
  else appendEvent(store, id, reason ? { type: "goal.waiting", reason, message, nextSteps } : { type: "goal.queued" });
}

export const READY: Ending = { status: "queued", reason: null, message: "" };

import type { Store } from "../store/store.ts";
import { appendEvent } from "../trace/log.ts";
import type { GoalSpec } from "./goal.ts";

// What people do to a goal. Each returns false, and changes nothing, when the goal's status does not allow it.

export function cancel(store: Store, id: number): boolean {
  return store.write(() => {
    const message = `Cancelled. To go on from where it stopped: goal retry ${id}`;
    const { changes } = store
      .sql(
        `UPDATE goals SET status = 'cancelled', reason = NULL, message = ?, lease = lease + 1, finished_at = ?
         WHERE id = ? AND status IN ('queued', 'running', 'blocked')`,
      )
      .run(message, Date.now(), id);
    if (changes) appendEvent(store, id, { type: "goal.ended", status: "cancelled", reason: null, message });
    return changes > 0;
  });
}

export function queueAgain(store: Store, id: number, spec: GoalSpec): boolean {
  return store.write(() => {
    const { changes } = store
      .sql(
        `UPDATE goals SET status = 'queued', reason = NULL, message = '', finished_at = NULL, review = NULL, spec = ?
         WHERE id = ? AND status IN ('blocked', 'failed', 'cancelled')`,
      )
      .run(JSON.stringify(spec), id);
    if (changes) appendEvent(store, id, { type: "goal.queued" });
    return changes > 0;
  });
}

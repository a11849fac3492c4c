import type { Store } from "../store/store.ts";
import { appendEvent } from "../trace/log.ts";
import type { Ending } from "./ending.ts";
import type { Goal } from "./goal.ts";
import type { GoalResult } from "./result.ts";

export type Lease = Pick<Goal, "id" | "lease">;

export class LeaseLost extends Error {}

/** Every write of a worker goes through here: it happens only while the lease is still the goal's. */
export function fenced<Result>(store: Store, { id, lease }: Lease, elapsedMs: number, work: () => Result): Result {
  return store.write(() => {
    const sql = "UPDATE goals SET elapsed_ms = ? WHERE id = ? AND lease = ? AND status = 'running'";
    if (!store.sql(sql).run(Math.round(elapsedMs), id, lease).changes)
      throw new LeaseLost(`Goal ${id} has changed hands.`);
    return work();
  });
}

export function saveResult(store: Store, id: number, result: GoalResult): void {
  store.sql("UPDATE goals SET result = ? WHERE id = ?").run(JSON.stringify(result), id);
}

export function end(store: Store, id: number, { status, reason, message }: Ending): void {
  store
    .sql("UPDATE goals SET status = ?, reason = ?, message = ?, finished_at = ? WHERE id = ?")
    .run(status, reason, message, status === "blocked" ? null : Date.now(), id);
  if (status === "done") store.sql("DELETE FROM checkpoints WHERE goal_id = ?").run(id);
  appendEvent(store, id, { type: "goal.ended", status, reason, message });
}

export function holds(store: Store, { id, lease }: Lease): boolean {
  return (
    store.sql("SELECT 1 FROM goals WHERE id = ? AND lease = ? AND status = 'running'").get(id, lease) !== undefined
  );
}

/** Gives a goal back to the queue, unless it has ended or changed hands. */
export function release(store: Store, { id, lease }: Lease): void {
  store.write(() => {
    const sql =
      "UPDATE goals SET status = 'queued', lease = lease + 1 WHERE id = ? AND lease = ? AND status = 'running'";
    if (store.sql(sql).run(id, lease).changes) appendEvent(store, id, { type: "goal.queued" });
  });
}

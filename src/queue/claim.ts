import type { Store } from "../store/store.ts";
import { appendEvent } from "../trace/log.ts";
import type { Goal } from "./goal.ts";
import { COLUMNS, type Row, toGoal } from "./read.ts";

/** Takes the next goal: the highest priority, and the oldest within it. */
export function claim(store: Store): Goal | undefined {
  return store.write(() => {
    const row = store
      .sql<Row>(
        `UPDATE goals SET status = 'running', reason = NULL, message = '', lease = lease + 1,
           started_at = coalesce(started_at, ?)
         WHERE id = (SELECT id FROM goals WHERE status = 'queued' ORDER BY priority DESC, id LIMIT 1)
         RETURNING ${COLUMNS}`,
      )
      .get(Date.now());
    if (!row) return undefined;

    appendEvent(store, row.id, { type: "goal.started" });
    return toGoal(row);
  });
}

/** Queues again whatever was running. Only for the daemon, at a moment when it runs nothing itself. */
export function recover(store: Store): void {
  store.write(() => {
    const sql = "UPDATE goals SET status = 'queued', lease = lease + 1 WHERE status = 'running' RETURNING id";
    for (const { id } of store.sql<{ id: number }>(sql).all()) appendEvent(store, id, { type: "goal.queued" });
  });
}

import type { Usage } from "../../models/model.ts";
import type { Store } from "../store/store.ts";
import { recordCall } from "./spending.ts";

/**
 * Records a finished call's usage, which is undefined if the provider charged nothing. `alongside` runs in the same
 * transaction.
 */
export type CloseCall = (usage: Usage | undefined, alongside?: () => void) => void;

/**
 * Registers a model call before it is made. If the process dies before closing the call, `ifLost` is recorded as its
 * usage.
 */
export type Ledger = (call: { role: string; model: string; ifLost: Usage }) => CloseCall;

/**
 * `write` runs the transaction that includes `alongside`, and may throw, as when a lease is lost. The usage is recorded
 * even then.
 */
export function openLedger(store: Store, goalId: number | null, write: Store["write"] = store.write): Ledger {
  return ({ role, model, ifLost }) => {
    const insert = store.sql("INSERT INTO open_calls (goal_id, time, role, model, usage) VALUES (?, ?, ?, ?, ?)");
    let id: number | bigint;
    store.unsynced(() => {
      id = insert.run(goalId, Date.now(), role, model, JSON.stringify(ifLost)).lastInsertRowid;
    });

    return (usage, alongside) => {
      const record = () => {
        // The row is gone if a daemon that started meanwhile has already recorded the call as lost.
        const wasOpen = store.sql("DELETE FROM open_calls WHERE id = ?").run(id).changes > 0;
        if (wasOpen && usage) recordCall(store, goalId, role, model, usage);
      };
      if (!alongside) return store.write(record);

      try {
        write(() => {
          record();
          alongside();
        });
      } catch (error) {
        store.write(record);
        throw error;
      }
    };
  };
}

/** Records the usage of calls that were still open when an earlier daemon died. */
export function recordLostCalls(store: Store): void {
  type Row = { goal_id: number | null; time: number; role: string; model: string; usage: string };
  store.write(() => {
    for (const call of store.sql<Row>("DELETE FROM open_calls RETURNING *").all())
      recordCall(store, call.goal_id, call.role, call.model, JSON.parse(call.usage), call.time);
  });
}

import type { Usage } from "../../models/model.ts";
import type { Store } from "../store/store.ts";
import { recordCall } from "./spending.ts";

/** Books a call's usage, or nothing if the provider took no money, and does `alongside` in the same transaction. */
export type CloseCall = (usage: Usage | undefined, alongside?: () => void) => void;

/** Notes a call before it is made. `ifLost` is booked if the process dies before the call is closed. */
export type Ledger = (call: { role: string; model: string; ifLost: Usage }) => CloseCall;

/** `write` guards what is done alongside a booking. The booking itself is kept even when `write` refuses. */
export function openLedger(store: Store, goalId: number | null, write: Store["write"] = store.write): Ledger {
  return ({ role, model, ifLost }) => {
    const insert = store.sql("INSERT INTO open_calls (goal_id, time, role, model, usage) VALUES (?, ?, ?, ?, ?)");
    let id: number | bigint;
    store.unsynced(() => {
      id = insert.run(goalId, Date.now(), role, model, JSON.stringify(ifLost)).lastInsertRowid;
    });

    return (usage, alongside) => {
      const record = () => {
        // A daemon that started meanwhile has booked it as lost.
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

/** Books the calls that were in flight when an earlier daemon died. */
export function recordLostCalls(store: Store): void {
  type Row = { goal_id: number | null; time: number; role: string; model: string; usage: string };
  store.write(() => {
    for (const call of store.sql<Row>("DELETE FROM open_calls RETURNING *").all())
      recordCall(store, call.goal_id, call.role, call.model, JSON.parse(call.usage), call.time);
  });
}

import type { Store } from "../store/store.ts";
import { appendEvent } from "../trace/log.ts";
import type { Review } from "./goal.ts";

/** Records what the user did with a result. Null takes an `apply` back. */
export function recordReview(store: Store, id: number, review: Review | null): void {
  store.write(() => {
    store.sql("UPDATE goals SET review = ? WHERE id = ?").run(review && JSON.stringify(review), id);
    appendEvent(store, id, { type: "goal.reviewed", action: review?.action ?? "undone" });
  });
}

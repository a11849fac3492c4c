import { settleExample } from "../memory/examples.ts";
import { retireRulesOf } from "../memory/rules.ts";
import { markDiscarded } from "../stats/record.ts";
import type { Store } from "../store/store.ts";
import { appendEvent } from "../trace/log.ts";
import type { AppliedChange, UserReview } from "./goal.ts";
import { selectGoals } from "./read.ts";

/** Records what the user did with a result. Null means that an `apply` was undone. */
export function recordReview(store: Store, id: number, review: UserReview | null): void {
  store.write(() => {
    store.sql("UPDATE goals SET review = ? WHERE id = ?").run(review && JSON.stringify(review), id);
    // A revised result is kept or not together with its revision.
    if (review?.action !== "revised") {
      const isKept = review?.action === "applied" || review?.action === "merged";
      markDiscarded(store, id, !isKept);
      settleExample(store, id, isKept);
      if (!isKept) retireRulesOf(store, id);
    }
    appendEvent(store, id, { type: "goal.reviewed", action: review?.action ?? "undone" });
  });
}

/** Puts a result back among those to review, because its revision was discarded or its pull request reopened. */
export function reopenReview(store: Store, id: number): void {
  store.sql("UPDATE goals SET review = NULL WHERE id = ?").run(id);
  markDiscarded(store, id, false);
}

export function recordApplied(store: Store, id: number, applied: AppliedChange | null): void {
  store.write(() => store.sql("UPDATE goals SET applied = ? WHERE id = ?").run(applied && JSON.stringify(applied), id));
}

/** The five newest goals that are applied to this project's files. */
export const listRecentlyAppliedGoals = (store: Store, project: string) =>
  selectGoals(
    store,
    "project = ? AND review ->> 'action' = 'applied' AND NOT pruned ORDER BY id DESC LIMIT 5",
    project,
  );

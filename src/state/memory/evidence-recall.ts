import type { Store } from "../store/store.ts";
import { indexLearning } from "./indexes.ts";
import { findLearning, isRecallable } from "./learning.ts";
import { type RecallQuery, recallLearnings } from "./recall.ts";

/** The queries that bring a learning to mind, or would if it were in use. */
export function findQueriesThatRecall(store: Store, id: number, queries: RecallQuery[], tokens: number): RecallQuery[] {
  const ask = () => queries.filter((query) => recallLearnings(store, query, tokens).some((found) => found.id === id));

  return store.write(() => {
    const learning = findLearning(store, id);
    if (!learning || isRecallable(learning)) return ask();

    // It is filed only within this transaction, so no goal can see it.
    indexLearning(store, { ...learning, state: "unproven" });
    const found = ask();
    indexLearning(store, learning);
    return found;
  });
}

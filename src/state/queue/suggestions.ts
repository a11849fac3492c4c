import { isSameGoal } from "../cache/same-goal.ts";
import type { Store } from "../store/store.ts";
import { findGoalIdByKey } from "./enqueue.ts";
import type { Goal } from "./goal.ts";
import { listVersions } from "./revisions.ts";

export interface Suggestion {
  number: number;
  text: string;
  /** The key of the goal that it becomes. */
  key: string;
  /** False once it has been queued, or a revision that was asked for the same is done. */
  isOpen: boolean;
}

/** A revision stands for the goals before it, so it also has their suggestions, under the same numbers. */
export function listSuggestions(store: Store, goal: Goal): Suggestion[] {
  if (!goal.originalId && !goal.result?.suggestions) return [];

  const versions = listVersions(store, goal);
  const texts = versions.flatMap(({ id, result }) => (id <= goal.id && result?.suggestions) || []);
  const done = versions.filter(({ status, review }) => status === "done" && review?.action !== "discarded");
  return [...new Set(texts)].map((text, index) => {
    const key = `suggestion ${goal.originalId ?? goal.id}.${index + 1}`;
    const isOpen = !findGoalIdByKey(store, goal.project, key) && !done.some((each) => isSameGoal(each.text, text));
    return { number: index + 1, text, key, isOpen };
  });
}

// A goal and its revisions are versions of one change. They share the id of the first goal.
import type { Store } from "../store/store.ts";
import type { Goal } from "./goal.ts";
import { findGoal, selectGoals } from "./read.ts";
import { recordReview } from "./review.ts";

export type Version = Pick<Goal, "id" | "originalId">;

/** An SQL query for the ids of all versions. It takes the parameter `:original`. */
export const VERSION_IDS = "SELECT :original UNION ALL SELECT id FROM goals WHERE original_id = :original";

export const toVersionParameters = ({ id, originalId }: Version) => ({ original: originalId ?? id });

/** The first goal and all of its revisions, oldest first. */
export const listVersions = (store: Store, goal: Version): Goal[] =>
  selectGoals(store, `id IN (${VERSION_IDS}) ORDER BY id`, toVersionParameters(goal));

/** The newest revision that is done and stands for this goal. */
export function findLatestRevision(store: Store, goal: Version): Goal | undefined {
  const condition = `original_id = :original AND id > :id AND status = 'done'
    AND reason IS NULL AND review ->> 'action' IS NOT 'discarded' ORDER BY id DESC LIMIT 1`;
  return selectGoals(store, condition, { ...toVersionParameters(goal), id: goal.id })[0];
}

/** A refresh is the same change on newer files, so it answers to the id of the goal that was refreshed. */
export function followRefreshes(store: Store, goal: Goal): Goal {
  const later = listVersions(store, goal).filter(
    ({ id, result, status, review }) =>
      id > goal.id && status === "done" && result?.commit && review?.action !== "discarded",
  );
  const end = later.findIndex(({ spec }) => spec.revision?.kind !== "refresh");
  return later.slice(0, end < 0 ? undefined : end).at(-1) ?? goal;
}

/** The earlier goals whose spending counts against this goal's caps. */
export function listGoalsSharingCaps(store: Store, goal: Goal): Goal[] {
  const owner = goal.spec.revision?.capsOfGoalId;
  if (!owner) return [];
  return listVersions(store, goal).filter(
    ({ id, spec }) => id !== goal.id && (id === owner || spec.revision?.capsOfGoalId === owner),
  );
}

/** Takes the results that a finished revision stands for off the list of those to review. */
export function markEarlierVersionsRevised(store: Store, goal: Goal): void {
  if (!goal.originalId) return;
  for (const { id, status, review } of listVersions(store, goal)) {
    if (id < goal.id && status === "done" && (!review || review.action === "deleted"))
      recordReview(store, id, { action: "revised" });
  }
}

/** A result that is taken out of the user's files awaits review again, unless a revision stands for it. */
export function recordUndone(store: Store, id: number): void {
  recordReview(store, id, null);
  const goal = findGoal(store, id);
  if (goal && findLatestRevision(store, goal)) recordReview(store, id, { action: "revised" });
}

/** Whether a goal only moved a result onto the user's own files. That adds nothing to its pull request. */
export const isLocalRefresh = ({ spec: { revision } }: Pick<Goal, "spec">) =>
  revision?.kind === "refresh" && !revision.branchTip;

import type { Store } from "../store/store.ts";

/** How many attempts were shown a learning, and how they ended. This is a correlation, and no proof that it helps. */
export interface ExposureCounts {
  seen: number;
  accepted: number;
  rejected: number;
}

export function recordExposure(store: Store, goalId: number, attempt: string, learningIds: number[]): void {
  // The SELECT skips any learning that was forgotten after it was recalled.
  store
    .sql(
      `INSERT OR IGNORE INTO exposures (goal_id, attempt, learning_id)
       SELECT ?, ?, id FROM learnings WHERE id IN (SELECT value FROM json_each(?))`,
    )
    .run(goalId, attempt, JSON.stringify(learningIds));
}

export function recordExposureOutcome(store: Store, goalId: number, attempt: string, isAccepted: boolean): void {
  store
    .sql("UPDATE exposures SET is_accepted = ? WHERE goal_id = ? AND attempt = ?")
    .run(Number(isAccepted), goalId, attempt);
}

export const listLearningsSeenBy = (store: Store, goalId: number): number[] =>
  store.sql<number>("SELECT DISTINCT learning_id FROM exposures WHERE goal_id = ? ORDER BY 1").pluck().all(goalId);

export function countExposures(store: Store, learningId: number): ExposureCounts {
  const counts = store.sql<ExposureCounts>(
    `SELECT count(*) AS seen, total(is_accepted) AS accepted, total(NOT is_accepted) AS rejected
     FROM exposures WHERE learning_id = ?`,
  );
  return counts.get(learningId) as ExposureCounts;
}

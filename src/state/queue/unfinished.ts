import type { Store } from "../store/store.ts";

/** How many goals are blocked but not stuck, and how many are queued or running, in one project or in all. */
export function countUnfinished(store: Store, project: string | null): { blocked: number; open: number } {
  // Each condition is that of a partial index, so no goal that has ended is read.
  const count = (condition: string) =>
    store
      .sql<{ total: number }>(
        `SELECT count(*) AS total FROM goals WHERE ${condition} AND (:project IS NULL OR project = :project)`,
      )
      .get({ project })?.total ?? 0;

  return {
    blocked: count(
      `status IN ('blocked', 'failed') AND review IS NULL AND NOT pruned
       AND status = 'blocked' AND reason != 'no_progress'`,
    ),
    open:
      count("status = 'running'") +
      count("status = 'queued' AND reason IS NULL") +
      count("status = 'queued' AND reason IS NOT NULL"),
  };
}

import type { Store } from "../store/store.ts";

/**
 * Counts the unfinished goals of one project, or of all. `open` means queued or running. `blocked` leaves out goals
 * that made no progress, since those count as failed.
 */
export function countUnfinished(store: Store, project: string | null): { blocked: number; open: number } {
  // Each condition repeats that of a partial index, so that SQLite reads no finished goals.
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

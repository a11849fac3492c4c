import type { Store } from "../store/store.ts";
import { appendEvent } from "../trace/log.ts";
import type { Goal } from "./goal.ts";

/** `open`, `merged` and `closed` are the last status that GitHub reported. The field names are public. */
export interface PullRequest {
  status: "pending" | "failed" | "open" | "merged" | "closed";
  url: string | null;
  /** The names of the head and base branches on the remote. */
  branch: string | null;
  base: string | null;
  error: string | null;
}

const RETRY_DELAYS_MS = [10, 60, 600, 3600].map((seconds) => seconds * 1000);

/** Asks the daemon to open a pull request once the goal is done. */
export function queuePullRequest(store: Store, goalId: number): void {
  store.sql("INSERT INTO pull_requests (goal_id, status) VALUES (?, 'pending')").run(goalId);
}

export function dropPullRequest(store: Store, goalId: number): void {
  store.sql("DELETE FROM pull_requests WHERE goal_id = ? AND status = 'pending'").run(goalId);
}

export function findPullRequest(store: Store, goal: Goal): PullRequest | null {
  if (goal.status !== "done" || !goal.result?.branch) return null;
  const sql = "SELECT status, url, branch, base, error FROM pull_requests WHERE goal_id = ?";
  return store.sql<PullRequest>(sql).get(goal.id) ?? null;
}

/** The pending pull request that is due first. `only` limits the search to one goal. */
export function findNextPullRequest(store: Store, only: number | null) {
  return store
    .sql<{ goalId: number; dueAt: number }>(
      `SELECT goal_id AS goalId, next_at AS dueAt FROM pull_requests CROSS JOIN goals ON goals.id = goal_id
       WHERE pull_requests.status = 'pending' AND goals.status = 'done' AND (:only IS NULL OR goal_id = :only)
       ORDER BY next_at, goal_id LIMIT 1`,
    )
    .get({ only });
}

export function savePullRequest(
  store: Store,
  goalId: number,
  pullRequest: Omit<PullRequest, "error"> & { url: string },
) {
  store.write(() => {
    const isKnown = store.sql("SELECT 1 FROM pull_requests WHERE goal_id = ? AND url = ?").get(goalId, pullRequest.url);
    store
      .sql(
        "REPLACE INTO pull_requests (goal_id, status, url, branch, base) VALUES (:goalId, :status, :url, :branch, :base)",
      )
      .run({ ...pullRequest, goalId });
    if (!isKnown) appendEvent(store, goalId, { type: "goal.published", url: pullRequest.url });
  });
}

/** Records a failed attempt to open a pull request, and returns whether it was the last. Call this in a transaction. */
export function recordPullRequestFailure(store: Store, goalId: number, error: string, mayRetry: boolean): boolean {
  const pending = "SELECT tries FROM pull_requests WHERE goal_id = ? AND status = 'pending'";
  const row = store.sql<{ tries: number }>(pending).get(goalId);
  // Someone has opened the pull request by hand in the meantime.
  if (!row) return false;

  const wait = mayRetry ? RETRY_DELAYS_MS[row.tries] : undefined;
  store
    .sql("UPDATE pull_requests SET status = ?, error = ?, tries = tries + 1, next_at = ? WHERE goal_id = ?")
    .run(wait ? "pending" : "failed", error, Date.now() + (wait ?? 0), goalId);
  appendEvent(store, goalId, { type: "warning", message: `The pull request was not opened: ${error}` });
  return !wait;
}

// A change has at most one open pull request. Its row belongs to the goal that was pushed last, and moves to each
// revision that is pushed. Until then, a revision that is to be pushed has a `pending` row of its own.
import { nextStep } from "../../base/next-step.ts";
import { markPullRequestEnd } from "../stats/record.ts";
import type { Store } from "../store/store.ts";
import { appendEvent } from "../trace/log.ts";
import type { Goal } from "./goal.ts";
import { recordReview, reopenReview } from "./review.ts";
import { isLocalRefresh, listVersions, toVersionParameters, VERSION_IDS, type Version } from "./revisions.ts";

/** The state of `--until-merged`. */
export interface Following {
  roundsLeft: number;
  /** The failures, comments and conflicts that have had a revision, or that need none. */
  handled: string[];
  /** Those that the user has been told of, because no round was left for them. */
  asked: string[];
  /** Why goald has stopped revising and waits for the user. */
  question: string | null;
}

export interface PullRequest {
  /** The goal that is on the branch. For a `pending` or `failed` row, the goal that is to be pushed. */
  goalId: number;
  /** `pushed` means that the user has to open it, at `url`. The last three are what GitHub last reported. */
  status: "pending" | "failed" | "pushed" | "open" | "merged" | "closed";
  url: string | null;
  remote: string | null;
  /** The names of the head and base branches on the remote. */
  branch: string | null;
  base: string | null;
  error: string | null;
  following: Following | null;
}

export type PushedPullRequest = PullRequest & { branch: string; base: string };

type StoredPullRequest = Omit<PullRequest, "following"> & { following: string | null };

const COLUMNS = "goal_id AS goalId, status, url, remote, branch, base, error, following";
const RETRY_DELAYS_MS = [10, 60, 600, 3600].map((seconds) => seconds * 1000);
const FIRST_POLL_DELAY_MS = 30_000;
const MAX_POLL_DELAY_MS = 15 * 60_000;

const parse = (row: StoredPullRequest): PullRequest => ({ ...row, following: JSON.parse(row.following ?? "null") });

/** Asks the daemon to push the goal once it is done. */
export function queuePullRequest(store: Store, goalId: number): void {
  store.sql("INSERT INTO pull_requests (goal_id, status) VALUES (?, 'pending')").run(goalId);
}

export function dropPullRequest(store: Store, goalId: number): void {
  store.sql("DELETE FROM pull_requests WHERE goal_id = ? AND status = 'pending'").run(goalId);
}

/** The goal's own row, or else that of the version of its change that was pushed last. */
export function findPullRequest(store: Store, goal: Goal): PullRequest | null {
  if (goal.status !== "done" || !goal.result?.branch) return null;
  const row = store.sql<StoredPullRequest>(`SELECT ${COLUMNS} FROM pull_requests WHERE goal_id = ?`).get(goal.id);
  return row ? parse(row) : (findPushedVersion(store, goal) ?? null);
}

export function findPushedVersion(store: Store, goal: Version): PushedPullRequest | undefined {
  const sql = `SELECT ${COLUMNS} FROM pull_requests WHERE goal_id IN (${VERSION_IDS}) AND branch IS NOT NULL
    ORDER BY goal_id DESC`;
  const row = store.sql<StoredPullRequest>(sql).get(toVersionParameters(goal));
  return row && (parse(row) as PushedPullRequest);
}

/** Whether later versions of the change go to this branch. */
export const takesRevisions = ({ status }: Pick<PullRequest, "status">) => status === "open" || status === "pushed";

/** The pending or open pull request that is due first. `only` limits the search to one goal. */
export function findNextPullRequest(store: Store, status: "pending" | "open", only: number | null = null) {
  // An open one is no longer polled once the user has discarded its goal.
  const isWanted = status === "open" ? "review ->> 'action' IS NOT 'discarded'" : "goals.status = 'done'";
  return store
    .sql<{ goalId: number; dueAt: number }>(
      `SELECT goal_id AS goalId, next_at AS dueAt FROM pull_requests CROSS JOIN goals ON goals.id = goal_id
       WHERE pull_requests.status = '${status}' AND ${isWanted} AND (:only IS NULL OR goal_id = :only)
       ORDER BY next_at, goal_id LIMIT 1`,
    )
    .get({ only });
}

/** Records that `goal` is on the pull request's branch. */
export function savePullRequest(store: Store, goal: Goal, given: Omit<PushedPullRequest, "goalId" | "error">): void {
  const { status, url, remote, branch, base } = given;
  store.write(() => {
    const isKnown = store.sql("SELECT 1 FROM pull_requests WHERE goal_id = ? AND url IS ?").get(goal.id, url);
    store
      .sql(
        `DELETE FROM pull_requests WHERE goal_id IN (${VERSION_IDS}) AND (goal_id <= :id AND branch IS NULL OR branch = :branch)`,
      )
      .run({ ...toVersionParameters(goal), id: goal.id, branch });
    const following = given.following && JSON.stringify(given.following);
    store
      .sql(
        `REPLACE INTO pull_requests (goal_id, status, url, remote, branch, base, following, next_at)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
      )
      .run(goal.id, status, url, remote, branch, base, following, Date.now() + FIRST_POLL_DELAY_MS);
    if (!isKnown && url) appendEvent(store, goal.id, { type: "goal.published", url });

    if (status === "merged" || status === "closed") settlePullRequest(store, goal, status);
    else if (goal.review?.action === "closed") {
      reopenReview(store, goal.id);
      markPullRequestEnd(store, goal.id, null);
    }
  });
}

/** Records a merge or a close as the review of the pushed goal, and of the goals that it stands for. */
export function settlePullRequest(store: Store, goal: Version, end: "merged" | "closed"): void {
  store.write(() => {
    store
      .sql("UPDATE pull_requests SET status = ?, error = NULL, following = NULL WHERE goal_id = ?")
      .run(end, goal.id);
    markPullRequestEnd(store, goal.id, end);
    const versions = listVersions(store, goal);
    // A later copy that was only moved onto the user's files is the same change.
    const firstNewer =
      versions.find((each) => each.id > goal.id && each.status === "done" && !isLocalRefresh(each))?.id ?? Infinity;
    for (const { id, status, review } of versions) {
      // What the user did by hand stands. People often delete the local branch of a change that is pushed.
      const isSettled = review && ["applied", "discarded", "merged", end].includes(review.action);
      if (id < firstNewer && status === "done" && !isSettled) recordReview(store, id, { action: end });
    }
  });
}

export function saveFollowing(store: Store, goalId: number, following: Following | null): void {
  store
    .sql("UPDATE pull_requests SET following = ? WHERE goal_id = ?")
    .run(following && JSON.stringify(following), goalId);
}

/** Sets the time of the next poll. The delay doubles with each poll that starts no round. */
export function recordPoll(store: Store, goalId: number, { isActive = false, error = null as string | null }): void {
  store
    .sql(
      `UPDATE pull_requests SET error = :error, tries = iif(:isActive, 0, min(tries + 1, 10)),
         next_at = :now + min(${FIRST_POLL_DELAY_MS} << iif(:isActive, 0, tries + 1), ${MAX_POLL_DELAY_MS})
       WHERE goal_id = :goalId AND status = 'open'`,
    )
    .run({ goalId, error, isActive: Number(isActive), now: Date.now() });
}

export function forgetPullRequest(store: Store, goalId: number): void {
  store.sql("DELETE FROM pull_requests WHERE goal_id = ?").run(goalId);
}

/** A rate limit belongs to the user's account, so it holds back every pull request on that host. */
export function postponePolls(store: Store, host: string, until: number): void {
  store
    .sql("UPDATE pull_requests SET next_at = max(next_at, ?) WHERE status = 'open' AND instr(url, ?)")
    .run(until, `://${host}/`);
}

/** Records a failed attempt to push a goal, and returns whether it was the last. Call this in a transaction. */
export function recordPullRequestFailure(
  store: Store,
  goalId: number,
  { error, mayRetry, notBefore = 0 }: { error: string; mayRetry: boolean; notBefore?: number },
): boolean {
  const pending = "SELECT tries FROM pull_requests WHERE goal_id = ? AND status = 'pending'";
  const row = store.sql<{ tries: number }>(pending).get(goalId);
  // Someone has opened the pull request by hand in the meantime.
  if (!row) return false;

  const wait = mayRetry ? RETRY_DELAYS_MS[row.tries] : undefined;
  store
    .sql("UPDATE pull_requests SET status = ?, error = ?, tries = tries + 1, next_at = ? WHERE goal_id = ?")
    .run(wait ? "pending" : "failed", error, Math.max(Date.now() + (wait ?? 0), notBefore), goalId);
  appendEvent(store, goalId, { type: "warning", message: `The change did not reach its pull request: ${error}` });
  return !wait;
}

/** The goals whose pull request waits for the user, because goald has stopped revising it. */
export const listAskingPullRequests = (store: Store) =>
  store
    .sql<number>(
      `SELECT goal_id FROM pull_requests CROSS JOIN goals ON goals.id = goal_id
       WHERE pull_requests.status = 'open' AND following ->> 'question' IS NOT NULL
         AND review ->> 'action' IS NOT 'discarded'`,
    )
    .pluck()
    .all();

export const listWaysToAnswer = (goalId: number) => [
  nextStep("To allow more rounds", "openPullRequest", goalId, { untilMerged: true }),
  nextStep("To say what to change", "revise", goalId),
];

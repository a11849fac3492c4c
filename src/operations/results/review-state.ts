import { existsSync } from "node:fs";
import { digest } from "../../base/digest.ts";
import type { Paths } from "../../base/paths.ts";
import { readStartupCache, writeStartupCache } from "../../base/startup-cache.ts";
import type { Goal, UserReview } from "../../state/queue/goal.ts";
import { findGoal } from "../../state/queue/read.ts";
import { recordReview } from "../../state/queue/review.ts";
import { isGoalBranch } from "../../workspace/git/branch.ts";
import { onGitError, userGit } from "../../workspace/git/git.ts";
import { mergeOnto } from "../../workspace/git/merge.ts";
import { resolveObjects } from "../../workspace/git/objects.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { openGoalRepository } from "./change.ts";

const BRANCHES = ["refs/heads", "refs/remotes"];

const listings = new Map<string, Promise<Map<string, string>>>();

/** Whether a goal has a result that nobody has reviewed. A merge or deletion done with git is detected and recorded. */
export async function awaitsReview(app: App, caller: Caller, goal: Goal): Promise<boolean> {
  const { paths, store } = app;
  if (goal.status !== "done" || !goal.result?.commit || goal.review) return false;

  const action = await detectGitReview(paths, caller, goal).catch(onGitError(undefined));
  // An existing review is kept, because `discard` also deletes the branch and may have run in the meantime.
  if (action) store.write(() => findGoal(store, goal.id)?.review ?? recordReview(store, goal.id, { action }));
  return !action;
}

/**
 * Whether a goal has a change that the user has neither accepted nor discarded. Unlike `awaitsReview`, this does not
 * count a deleted branch as a review. Branches are also deleted by accident, and the goal may hold the last copy.
 */
export async function holdsUnreviewedChange(app: App, caller: Caller, goal: Goal): Promise<boolean> {
  if (!goal.result?.commit) return false;
  if (goal.status !== "done") return !goal.review;
  if (goal.review?.action === "deleted")
    return (await detectGitReview(app.paths, caller, goal).catch(onGitError(undefined))) !== "merged";
  return (await awaitsReview(app, caller, goal)) || findGoal(app.store, goal.id)?.review?.action === "deleted";
}

async function detectGitReview(
  paths: Paths,
  caller: Caller,
  goal: Goal,
): Promise<Extract<UserReview["action"], "merged" | "deleted"> | undefined> {
  const { branch, commit } = goal.result ?? {};
  const { snapshot } = goal.spec;
  if (!branch || !commit || !existsSync(goal.project)) return undefined;

  // The first digest takes milliseconds, so it is made while git runs.
  const [tips, name] = await Promise.all([listBranchTips(caller, goal.project), `${digest(goal.project)}.unmerged`]);
  // "Not merged" is cached until one of the user's own branches moves, because only those can take the change in.
  const origin = digest(JSON.stringify([...tips].filter(([ref]) => !isGoalBranch(ref))));
  const unmerged = () => String(readStartupCache(paths.state, name, origin) ?? "");

  const beganOnGoalBranch = isGoalBranch(`refs/heads/${snapshot.branch}`);
  if (beganOnGoalBranch || !unmerged().includes(commit)) {
    if (await isMerged(paths, caller, goal, commit, tips.get(`refs/heads/${snapshot.branch}`))) return "merged";
    if (!beganOnGoalBranch) writeStartupCache(paths.state, name, origin, () => Buffer.from(`${unmerged()}${commit}\n`));
  }
  if (tips.has(`refs/heads/${branch}`)) return undefined;

  // A deleted branch leaves its commit behind. In a new clone, the commit is absent or on a remote-tracking branch.
  if ([...tips].some(([ref, tip]) => tip === commit && ref.endsWith(`/${branch}`))) return undefined;
  const git = userGit(goal.project, { ...caller.env, GIT_NO_LAZY_FETCH: "1" });
  return (await resolveObjects(git, [commit])).length ? "deleted" : undefined;
}

/** Maps each branch to its commit. Calls for one project that are made at the same time share one git command. */
function listBranchTips({ env }: Caller, project: string): Promise<Map<string, string>> {
  const list = async () => {
    const listed = await userGit(project, env)(["for-each-ref", "--format=%(refname) %(objectname)", ...BRANCHES]);
    return new Map(listed.split("\n").map((line) => line.split(" ") as [string, string]));
  };
  const tips = listings.get(project) ?? list();
  listings.set(project, tips);
  // The listing is dropped at once, because a later call may ask about a newer branch.
  queueMicrotask(() => listings.delete(project));
  return tips;
}

async function isMerged(
  paths: Paths,
  caller: Caller,
  goal: Goal,
  commit: string,
  tip: string | undefined,
): Promise<boolean> {
  const { snapshot } = goal.spec;
  const args = ["for-each-ref", "--format=%(refname)", "--contains", commit, ...BRANCHES];
  // Git may have pruned the commit along with its branch.
  const holders = await userGit(goal.project, caller.env)(args).catch(() => "");
  if (holders.split("\n").some((ref) => ref && !isGoalBranch(ref))) return true;
  if (!tip || tip === snapshot.head) return false;

  // After a squash or a cherry-pick, the change is there although the commit is not.
  const repository = openGoalRepository(paths, caller, goal);
  const merge = await mergeOnto(repository, { from: snapshot.commit, to: commit }, tip);
  return "tree" in merge && merge.tree === (await repository.resolveTree(tip));
}

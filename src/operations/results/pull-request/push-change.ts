// Pushes a change to a new branch, as one commit that holds nothing of the user's unpushed work.

import { UserError } from "../../../base/errors.ts";
import { nextStep } from "../../../base/next-step.ts";
import { formatCount } from "../../../base/units.ts";
import { type Description, formatCommitMessage } from "../../../coordinator/commit-message.ts";
import type { Goal } from "../../../state/queue/goal.ts";
import { findPullRequest } from "../../../state/queue/pull-requests.ts";
import { isLocalRefresh, listVersions } from "../../../state/queue/revisions.ts";
import type { Store } from "../../../state/store/store.ts";
import { formatPaths } from "../../../workspace/git/file-names.ts";
import { mergeOnto } from "../../../workspace/git/merge.ts";
import type { GitRemote } from "../../../workspace/git/remote.ts";
import type { Repository } from "../../../workspace/git/repository.ts";
import type { App } from "../../app.ts";
import type { Caller } from "../../caller.ts";
import type { PullBranches } from "../../github/pulls.ts";
import { requireGoal } from "../../goals/lookup.ts";
import { openGoalRepository } from "../change.ts";
import { getOwnChange, type PublishableGoal, pushRefusal, refreshOnto } from "./publishable.ts";
import { type RebaseFailure, rebaseResult } from "./rebase.ts";

export const chooseBase = (purpose: string, goal: Goal, base = "<branch>") =>
  nextStep(purpose, "openPullRequest", goal.id, { base });

/** Fetches a base branch, and finds the last commit that it shares with the goal's start. */
export async function fetchBase(remote: GitRemote, goal: Goal, base: string) {
  const tip = await remote.fetchTip(base);
  if (!tip) throw new UserError(`${remote.name} has no branch ${base}. Push it first, or name another with --base.`);

  const { head } = goal.spec.snapshot;
  const fork = head && (await remote.forkPoint(head, tip));
  if (!fork)
    throw pushRefusal(
      `${remote.name}/${base} shares no history with the start of goal ${goal.id}. A shallow clone may need more depth.`,
    );
  return { tip, fork };
}

type PushOptions = PullBranches & { remote: GitRemote; description: Description; mayConflict: boolean };

/** With `mayConflict`, a change that conflicts with the base's tip is pushed all the same. */
export async function pushChange(
  app: App,
  caller: Caller,
  goal: PublishableGoal,
  { remote, branch, base, description, mayConflict }: PushOptions,
) {
  const repository = openGoalRepository(app.paths, caller, goal);
  const change = getOwnChange(goal);
  const target = `${remote.name}/${base}`;
  const { tip, fork } = await fetchBase(remote, goal, base);

  const merge = await mergeOnto(repository, change, tip);
  if ("tree" in merge && merge.tree === (await repository.resolveTree(tip)))
    throw pushRefusal(`The change of goal ${goal.id} is in ${target} already.`, [
      nextStep("To settle the goal", "discard", goal.id),
    ]);
  if ("conflicts" in merge && !mayConflict && "tree" in (await mergeOnto(repository, change, fork.commit)))
    throw pushRefusal(
      `${target} has moved on, and goal ${goal.id} conflicts with it in ${formatPaths(merge.conflicts)}.`,
      [refreshOnto(base, goal)],
    );

  await requireEarlierWork(app.store, repository, goal, { tip, target });

  const leftOut = [
    ...(goal.spec.snapshot.hasUncommitted ? ["your uncommitted work"] : []),
    ...(fork.ahead ? [`${formatCount(fork.ahead, "commit")} that ${target} lacks`] : []),
    ...(goal.afterId ? [`the change of goal ${goal.afterId}`] : []),
  ];
  // The change may depend on work that has since reached the remote, so the remote's tip is tried second.
  let parent = fork.commit;
  let receipt = await rebaseResult(app, caller, goal, change, parent);
  if ("problem" in receipt && tip !== parent) {
    parent = tip;
    receipt = await rebaseResult(app, caller, goal, change, parent);
  }
  if ("problem" in receipt) throw dependencyRefusal(app.store, goal, { target, leftOut, ...receipt });

  const taken = await remote.fetchTip(branch);
  if (taken && (await repository.resolveTree(taken)) !== receipt.tree)
    throw pushRefusal(
      `${remote.name} has a branch ${branch} with other work on it. Open its pull request by hand, or delete it.`,
    );
  if (taken) return { receipt, leftOut, messages: "" };

  const commit = await remote.commit(receipt.tree, [parent], formatCommitMessage(goal, description, receipt));
  return { receipt, leftOut, messages: await remote.push(commit, branch, fork.commit) };
}

/** A refresh after an apply leaves only the later work in the change, because the rest is in the user's files. */
async function requireEarlierWork(
  store: Store,
  repository: Repository,
  goal: Goal,
  { tip, target }: { tip: string; target: string },
) {
  const versions = listVersions(store, goal).filter(({ id, status }) => id <= goal.id && status === "done");
  const refreshId = versions.findLast(isLocalRefresh)?.id ?? 0;
  const applied = versions.findLast(({ id, applied }) => id < refreshId && applied);
  if (!applied?.result?.commit) return;

  const merge = await mergeOnto(repository, { from: applied.spec.snapshot.commit, to: applied.result.commit }, tip);
  if ("tree" in merge && merge.tree !== (await repository.resolveTree(tip)))
    throw pushRefusal(
      `Goal ${goal.id} holds only what was added to goal ${applied.id}, which you have applied and ${target} lacks. Apply this goal too and commit both, or push that work first.`,
    );
}

function dependencyRefusal(store: Store, goal: Goal, found: RebaseFailure & { target: string; leftOut: string[] }) {
  const { target, leftOut, problem, nextSteps = [] } = found;
  const why = `Goal ${goal.id} depends on ${leftOut.join(" or ") || "other work"}: on ${target} alone, ${problem.replace(/\.$/, "")}.`;
  const parentBranch = goal.afterId && findPullRequest(store, requireGoal(store, goal.afterId))?.branch;
  if (!parentBranch)
    return pushRefusal(`${why}\nGet that work onto ${target} and try again.`, [
      ...nextSteps,
      nextStep("If it is there and has changed since, pull, and then", "refresh", goal.id),
    ]);
  return pushRefusal(why, [
    ...nextSteps,
    chooseBase(`To stack it on the pull request of goal ${goal.afterId}`, goal, parentBranch),
  ]);
}

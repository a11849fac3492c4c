// Finds where a revision starts if it is to go onto a remote's branch, and not onto the user's files.

import { RefusalError } from "../../../base/errors.ts";
import { nextStep } from "../../../base/next-step.ts";
import type { Goal } from "../../../state/queue/goal.ts";
import { findPushedVersion, type PushedPullRequest, takesRevisions } from "../../../state/queue/pull-requests.ts";
import { formatPaths } from "../../../workspace/git/file-names.ts";
import { mergeCleanFiles, mergeWithMarkers, type TreePair } from "../../../workspace/git/merge.ts";
import { type GitRemote, openRemote } from "../../../workspace/git/remote.ts";
import type { Repository } from "../../../workspace/git/repository.ts";
import type { Snapshot } from "../../../workspace/snapshot/snapshot.ts";
import type { App } from "../../app.ts";
import type { Caller } from "../../caller.ts";
import { requireGoal } from "../../goals/lookup.ts";
import { openGoalRepository } from "../change.ts";
import type { RevisionStart } from "../revision.ts";
import { getOwnChange, type PublishableGoal, requirePublishable } from "./publishable.ts";
import { fetchBase } from "./push-change.ts";
import { findRevisedCommit, forgetIfBranchIsGone } from "./push-revision.ts";
import { mergeForPublishing } from "./rebase.ts";

const OTHERS_MESSAGE = "Changes that people pushed to the pull request\n\nThis is not the goal's change.\n";

const toSnapshot = (commit: string, head: string, branch: string): Snapshot => ({
  commit,
  head,
  branch,
  hasUncommitted: false,
  isClean: true,
});

/** Moves a result onto the tip of `base`. If it has a pull request, what people pushed to that comes along. */
export async function moveOntoRemote(app: App, caller: Caller, given: Goal, base: string): Promise<RevisionStart> {
  const goal = requirePublishable(given);
  const repository = openGoalRepository(app.paths, caller, goal);
  const pushed = findPushedVersion(app.store, goal);
  const remote = await openRemote(repository, caller, {
    named: pushed?.remote ?? undefined,
    branch: goal.spec.snapshot.branch,
  });
  const { tip, fork } = await fetchBase(remote, goal, base);

  if (
    !pushed ||
    pushed.base !== base ||
    !takesRevisions(pushed) ||
    (await forgetIfBranchIsGone(app.store, remote, pushed))
  ) {
    const change = await findPublicChange(repository, goal, fork.commit);
    return { snapshot: toSnapshot(tip, tip, base), ...(await mergeWithMarkers(repository, change, tip)) };
  }

  const start = await startFromBranch(app, { repository, remote, pushed, baseTip: tip, takesNewBase: true });
  if (pushed.goalId === goal.id) return start;

  const pending = await findUnpushedChange(
    repository,
    goal,
    requirePublishable(requireGoal(app.store, pushed.goalId)),
    fork.commit,
  );
  const { tree, conflicts } = await mergeWithMarkers(repository, pending, start.tree);
  return { ...start, tree, conflicts: [...new Set([...start.conflicts, ...conflicts])] };
}

/** What a revision adds to the version that is on the branch. */
async function findUnpushedChange(
  repository: Repository,
  goal: PublishableGoal,
  pushed: PublishableGoal,
  fork: string,
): Promise<TreePair> {
  const from = goal.spec.revision?.branchTip && findRevisedCommit(goal, pushed);
  if (from) return { from, to: goal.result.commit };

  const { to } = await findPublicChange(repository, goal, fork);
  return { from: (await mergeCleanFiles(repository, getOwnChange(pushed), fork)).tree, to };
}

/** A goal's change without the unpushed work that it started from. Conflict markers would otherwise quote that work. */
async function findPublicChange(repository: Repository, goal: PublishableGoal, fork: string): Promise<TreePair> {
  if (goal.spec.revision?.branchTip) return { from: fork, to: goal.result.commit };

  const merge = await mergeForPublishing(repository, getOwnChange(goal), fork);
  if ("tree" in merge) return { from: fork, to: merge.tree };
  throw new RefusalError(`Goal ${goal.id} rests on work that you had not pushed: without it, ${merge.problem}.`, [
    nextStep("Push that work and pull, and then", "refresh", goal.id),
  ]);
}

interface PullRequestBranch {
  repository: Repository;
  remote: GitRemote;
  pushed: PushedPullRequest;
  baseTip: string;
  /** Whether to merge the base's new commits into the branch. */
  takesNewBase: boolean;
}

/**
 * Starts from a pull request's branch as it is now. What people have pushed to it goes into the snapshot where it can, so
 * that the validators do not judge it as the goal's change.
 */
export async function startFromBranch(
  app: App,
  { repository, remote, pushed, baseTip, takesNewBase }: PullRequestBranch,
): Promise<RevisionStart> {
  const branchTip = await remote.fetchTip(pushed.branch);
  const fork = branchTip && (await remote.forkPoint(branchTip, baseTip))?.commit;
  if (!branchTip || !fork)
    throw new RefusalError(`${remote.name} no longer has a branch ${pushed.branch} that starts from ${pushed.base}.`);

  const own = await mergeCleanFiles(
    repository,
    getOwnChange(requirePublishable(requireGoal(app.store, pushed.goalId))),
    fork,
  );
  const isOwn = (path: string) => own.conflicts.some((conflict) => conflict.path === path);
  const changes = (await repository.changes(own.tree, branchTip)).filter(({ path }) => !isOwn(path));
  const others = { from: own.tree, to: await repository.applyChanges(own.tree, changes) };

  const head = takesNewBase ? baseTip : fork;
  const { tree: withOthers } = await mergeCleanFiles(repository, others, head);
  const commit =
    withOthers === (await repository.resolveTree(head))
      ? head
      : await repository.commit(withOthers, head, OTHERS_MESSAGE);
  const { lost, ...merged } = await mergeWithMarkers(repository, { from: fork, to: branchTip }, head);
  // A model could not see the branch's side of these, and a person may have pushed it.
  if (lost.length)
    throw new RefusalError(
      `${pushed.branch} conflicts with ${pushed.base} in ${formatPaths(lost)}, which cannot be merged as text. Merge ${pushed.base} into it by hand.`,
    );
  return { snapshot: toSnapshot(commit, head, pushed.base), ...merged, branchTip };
}

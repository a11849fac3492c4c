// Pushes a revision as one more commit on a pull request's branch. Whatever people have pushed there is kept.
import { formatCommitMessage } from "../../../coordinator/commit-message.ts";
import { splitSummary } from "../../../coordinator/subject.ts";
import { describesWholeChange, type Goal } from "../../../state/queue/goal.ts";
import { forgetPullRequest, type PushedPullRequest } from "../../../state/queue/pull-requests.ts";
import type { Store } from "../../../state/store/store.ts";
import type { GitRemote } from "../../../workspace/git/remote.ts";
import type { App } from "../../app.ts";
import type { Caller } from "../../caller.ts";
import { requireGoal } from "../../goals/lookup.ts";
import { openGoalRepository } from "../change.ts";
import { formatReply } from "./body.ts";
import { type PublishableGoal, pushRefusal, refreshOnto } from "./publishable.ts";
import { rebaseResult } from "./rebase.ts";

/** The commit that a revision changes. Undefined if it was moved onto the user's files, which may hold unpushed work. */
export function findRevisedCommit({ spec }: Goal, pushed: Goal): string | undefined {
  const hasSameStart =
    spec.snapshot.commit === pushed.spec.snapshot.commit &&
    spec.revision?.branchTip === pushed.spec.revision?.branchTip;
  return hasSameStart ? (pushed.result?.commit ?? undefined) : spec.revision?.branchTip;
}

/** Without GitHub, a deleted branch is the only sign that its pull request has ended. Returns whether it is gone. */
export async function forgetIfBranchIsGone(
  store: Store,
  remote: GitRemote,
  pushed: PushedPullRequest,
): Promise<boolean> {
  const isGone = pushed.status === "pushed" && !(await remote.fetchTip(pushed.branch));
  if (isGone) forgetPullRequest(store, pushed.goalId);
  return isGone;
}

/** Whether a revision only answered comments. */
export const isReplyOnly = ({ spec: { revision }, result }: Goal) =>
  revision?.kind === "comments" && revision.tree === result?.receipt?.tree;

/** Returns the reply for the pull request. A revision that is on the branch already is not pushed again. */
export async function pushRevision(
  app: App,
  caller: Caller,
  goal: PublishableGoal,
  { remote, pullRequest }: { remote: GitRemote; pullRequest: PushedPullRequest },
): Promise<string> {
  const { branch, base } = pullRequest;
  const { snapshot, revision } = goal.spec;
  const from = findRevisedCommit(goal, requireGoal(app.store, pullRequest.goalId));
  if (!from)
    throw pushRefusal(`Goal ${goal.id} was moved onto your own files, so it no longer fits ${branch}.`, [
      refreshOnto(base, goal),
    ]);
  const tip = await remote.fetchTip(branch);
  if (!tip)
    throw pushRefusal(`${remote.name} no longer has the branch ${branch}. Restore it, or close its pull request.`);

  const receipt = await rebaseResult(app, caller, goal, { from, to: goal.result.commit }, tip);
  if ("problem" in receipt)
    throw pushRefusal(`Goal ${goal.id} does not fit what is on ${branch} now: ${receipt.problem.replace(/\.$/, "")}.`, [
      ...(receipt.nextSteps ?? []),
      refreshOnto(base, goal),
    ]);

  // A revision that started from a newer base makes a merge commit, so that the branch is not rewritten.
  const newBase =
    revision?.branchTip && snapshot.head && (await remote.forkPoint(snapshot.head, tip))?.ahead
      ? snapshot.head
      : undefined;
  // On a branch that was reset or rewritten since, such a merge would not hold the base's changes.
  if (newBase && (from !== revision?.branchTip || (await remote.forkPoint(from, tip))?.ahead !== 0))
    throw pushRefusal(`Someone has rewritten ${branch} since goal ${goal.id} started from it.`, [
      refreshOnto(base, goal),
    ]);
  const isRefresh = revision?.kind === "refresh";
  const summary = isRefresh && !goal.result.attempts ? "" : (goal.result.summary ?? "");

  let commit = tip;
  if (newBase || receipt.tree !== (await openGoalRepository(app.paths, caller, goal).resolveTree(tip))) {
    const own = isRefresh && newBase ? `Merge branch '${base}' into ${branch}` : goal.result.title;
    // This commit holds only the revision, so an account of the whole change goes into the reply alone.
    const isWhole = revision && describesWholeChange({ ...revision, hasFeedback: Boolean(revision.feedback) });
    const description = { subject: own ?? "Revise the change", body: isWhole ? "" : splitSummary(summary).body };
    const message = formatCommitMessage(goal, description, receipt, { isFollowUp: true });
    commit = await remote.commit(receipt.tree, newBase ? [tip, newBase] : [tip], message);
    await remote.push(commit, branch, tip);
  }

  const cause = revision?.capsOfGoalId ? ` Its task was: ${goal.text}.` : "";
  const outcome = isReplyOnly(goal) && commit === tip ? "goald changed nothing." : `goald pushed ${commit}.`;
  return formatReply(goal, `${outcome}${cause}`, summary, receipt);
}

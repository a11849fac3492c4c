import { existsSync } from "node:fs";
import { digest } from "../../../base/digest.ts";
import { ActionableError, UserError } from "../../../base/errors.ts";
import { type NextStep, nextStep } from "../../../base/next-step.ts";
import type { Paths } from "../../../base/paths.ts";
import { formatCount } from "../../../base/units.ts";
import { formatCommitSubject } from "../../../coordinator/commit-message.ts";
import type { Goal } from "../../../state/queue/goal.ts";
import { findPullRequest, savePullRequest } from "../../../state/queue/pull-requests.ts";
import type { Store } from "../../../state/store/store.ts";
import { remoteBranchName } from "../../../workspace/git/branch.ts";
import { mergeOnto } from "../../../workspace/git/merge.ts";
import { chooseRemote, GitRemote } from "../../../workspace/git/remote.ts";
import type { App } from "../../app.ts";
import type { Caller } from "../../caller.ts";
import { requireGoal } from "../../goals/lookup.ts";
import { explainNoChange, openGoalRepository, requireReadableChange } from "../change.ts";
import { formatPullRequestBody } from "./body.ts";
import { GitHub, type PullRequestBranches, parseRepositoryName } from "./github.ts";
import { type RebaseFailure, rebaseResult, type VerifiedCommit } from "./rebase.ts";

export interface PullRequestOptions {
  draft?: boolean;
  base?: string;
  remote?: string;
}

export interface OpenedPullRequest {
  goal: Goal;
  /** False when this change had a pull request already. */
  created: boolean;
  /** Describes the work that the goal started from but that was not pushed, such as uncommitted changes. */
  leftOut: string[];
}

const pushRefusal = (why: string, nextSteps?: NextStep[]) =>
  new ActionableError(`${why}\nNothing was pushed.`, nextSteps);

const chooseBase = (purpose: string, goal: Goal, base = "<branch>") =>
  nextStep(purpose, "openPullRequest", goal.id, { base });

/** Pushes a goal's own change as one commit, and opens a pull request for it unless it has one. */
export async function openPullRequest(
  app: App,
  caller: Caller,
  id: string | number,
  options: PullRequestOptions,
): Promise<OpenedPullRequest> {
  const goal = requireGoal(app.store, id);
  const original = requirePublishableResult(goal);
  const { project, snapshot } = goal.spec;
  await requireReadableChange(openGoalRepository(app.paths, caller, goal), goal);
  const name = await chooseRemote(project, caller.env, { named: options.remote, branch: snapshot.branch });
  const remote = new GitRemote(name, openGoalRepository(app.paths, caller, goal), caller);

  const base =
    options.base ?? findPullRequest(app.store, goal)?.base ?? snapshot.branch ?? (await remote.defaultBranch());
  if (!base) throw new UserError(`Goal ${goal.id} began on no branch.`, [chooseBase("To name one", goal)]);
  const branches = {
    base,
    branch: remoteBranchName(goal.text, await fingerprintChange(app.paths, caller, goal, original, base)),
  };

  // Looking for an existing pull request first also proves that gh works before anything is pushed.
  const github = new GitHub(caller, project.root, (await remote.addresses()).map(parseRepositoryName).find(Boolean));
  let pullRequest = await github.find(branches);
  const created = !pullRequest;
  let leftOut: string[] = [];

  if (!pullRequest) {
    const pushed = await pushChange(app, caller, goal, original, remote, branches);
    const words = { title: formatCommitSubject(goal), body: formatPullRequestBody(goal, pushed.receipt) };
    pullRequest = await github.create({ ...branches, ...words, draft: options.draft });
    leftOut = pushed.leftOut;
  }
  savePullRequest(app.store, goal.id, { ...pullRequest, ...branches });
  return { goal, created, leftOut };
}

function requirePublishableResult(goal: Goal): VerifiedCommit {
  const { id, status, result, review, project } = goal;
  if (status !== "done") throw pushRefusal(`Goal ${id} is ${status}, not done.`, [nextStep("To see why", "show", id)]);
  if (!result?.commit || !result.receipt) throw pushRefusal(explainNoChange(goal));
  if (review?.action === "discarded")
    throw pushRefusal(`Goal ${id} was discarded.`, [nextStep("To read its change", "diff", id)]);
  if (!existsSync(project)) throw pushRefusal(`The project is no longer at ${project}. Move it back.`);
  return { commit: result.commit, receipt: result.receipt };
}

/**
 * A digest of the changed lines. It ignores line numbers, so the same change from any goal or machine gets one branch.
 */
async function fingerprintChange(
  paths: Paths,
  caller: Caller,
  goal: Goal,
  original: VerifiedCommit,
  base: string,
): Promise<string> {
  const patch = await openGoalRepository(paths, caller, goal).diff(
    goal.spec.snapshot.commit,
    original.commit,
    "--unified=0",
    "--binary",
  );
  return digest(`${base}\n${patch.toString("latin1").replace(/^(index|@@) .*\n/gm, "")}`);
}

async function pushChange(
  app: App,
  caller: Caller,
  goal: Goal,
  original: VerifiedCommit,
  remote: GitRemote,
  { branch, base }: PullRequestBranches,
) {
  const repository = openGoalRepository(app.paths, caller, goal);
  const { snapshot } = goal.spec;
  const target = `${remote.name}/${base}`;

  const tip = await remote.fetchTip(base);
  if (!tip)
    throw new UserError(`${remote.name} has no branch ${base}. Push it first.`, [chooseBase("To name another", goal)]);
  const fork = snapshot.head && (await remote.forkPoint(snapshot.head, tip));
  if (!fork)
    throw pushRefusal(
      `${target} shares no history with the start of goal ${goal.id}. A shallow clone may need more depth.`,
    );

  const merge = await mergeOnto(repository, { from: snapshot.commit, to: original.commit }, tip);
  const isAddingNothing = "tree" in merge && merge.tree === (await repository.resolveTree(tip));
  if (isAddingNothing)
    throw pushRefusal(`The change of goal ${goal.id} adds nothing to ${target}. If it is there already, pull.`);

  const leftOut = [
    ...(snapshot.hasUncommitted ? ["your uncommitted work"] : []),
    ...(fork.ahead ? [`${formatCount(fork.ahead, "commit")} that ${target} lacks`] : []),
    ...(goal.afterId ? [`the change of goal ${goal.afterId}`] : []),
  ];
  // The change may depend on work that has since reached the remote, so the remote's tip is tried second.
  let verified = await rebaseResult(app, caller, goal, original, fork.commit);
  if ("problem" in verified && tip !== fork.commit) verified = await rebaseResult(app, caller, goal, original, tip);
  if ("problem" in verified) throw dependencyRefusal(app.store, goal, { target, leftOut, ...verified });

  const taken = await remote.fetchTip(branch);
  if (taken && (await repository.resolveTree(taken)) !== verified.receipt.tree)
    throw pushRefusal(
      `${remote.name} has a branch ${branch} with other work on it. Open its pull request by hand, or delete it.`,
    );
  if (!taken) await remote.push(verified.commit, branch, fork.commit);
  return { receipt: verified.receipt, leftOut };
}

function dependencyRefusal(store: Store, goal: Goal, found: RebaseFailure & { target: string; leftOut: string[] }) {
  const { target, leftOut, problem, nextSteps = [] } = found;
  const why = `Goal ${goal.id} depends on ${leftOut.join(" or ")}: on ${target} alone, ${problem.replace(/\.$/, "")}.`;
  const parentBranch = goal.afterId && findPullRequest(store, requireGoal(store, goal.afterId))?.branch;
  if (!parentBranch)
    return pushRefusal(
      `${why}\nGet that work onto ${target} and try again, or queue the goal anew without it.`,
      nextSteps,
    );
  return pushRefusal(why, [
    ...nextSteps,
    chooseBase(`To stack it on the pull request of goal ${goal.afterId}`, goal, parentBranch),
  ]);
}

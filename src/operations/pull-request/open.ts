import { existsSync } from "node:fs";
import { digest } from "../../config/paths.ts";
import { counted } from "../../config/units.ts";
import { UserError } from "../../config/user-error.ts";
import { subjectOf } from "../../coordinator/commit-message.ts";
import type { Goal } from "../../queue/goal.ts";
import { pullRequestOf, savePullRequest } from "../../queue/pull-requests.ts";
import { remoteBranchName } from "../../workspace/branch.ts";
import { mergeOnto } from "../../workspace/merge.ts";
import { chooseRemote, Remote } from "../../workspace/remote.ts";
import { type Caller, requireGoal } from "../caller.ts";
import { requireReadableChange } from "../lost-change.ts";
import { repositoryOf, whyNoChange } from "../read.ts";
import { bodyOf } from "./body.ts";
import { type Branches, GitHub, repositoryName } from "./github.ts";
import { rebase, type Verified } from "./rebase.ts";

export interface PullRequestOptions {
  draft?: boolean;
  base?: string;
  remote?: string;
}

export interface Published {
  goal: Goal;
  /** False when this change had a pull request already. */
  created: boolean;
  /** What the goal started from that stays on this machine. */
  leftOut: string[];
}

const refusal = (why: string) => new Error(`${why}\nNothing was pushed.`);

/** Pushes a goal's own change as one commit, and opens a pull request for it unless it has one. */
export async function openPullRequest(
  caller: Caller,
  id: string | number,
  options: PullRequestOptions,
): Promise<Published> {
  const goal = requireGoal(caller, id);
  const own = resultToPublish(goal);
  const { project, snapshot } = goal.spec;
  await requireReadableChange(repositoryOf(caller, goal), goal);
  const name = await chooseRemote(project, caller.env, { named: options.remote, branch: snapshot.branch });
  const remote = new Remote(name, repositoryOf(caller, goal), caller);

  const base =
    options.base ?? pullRequestOf(caller.store, goal)?.base ?? snapshot.branch ?? (await remote.defaultBranch());
  if (!base)
    throw new UserError(`Goal ${goal.id} began on no branch. Name one with: goal pr ${goal.id} --base <branch>`);
  const branches = { base, branch: remoteBranchName(goal.text, await fingerprint(caller, goal, own, base)) };

  // Asking first also shows that gh works, before anything is pushed.
  const github = new GitHub(caller, project.root, (await remote.addresses()).map(repositoryName).find(Boolean));
  let filed = await github.find(branches);
  const created = !filed;
  let leftOut: string[] = [];

  if (!filed) {
    const pushed = await push(caller, goal, own, remote, branches);
    const words = { title: subjectOf(goal), body: bodyOf(goal, pushed.receipt) };
    filed = await github.create({ ...branches, ...words, draft: options.draft });
    leftOut = pushed.leftOut;
  }
  savePullRequest(caller.store, goal.id, { ...filed, ...branches });
  return { goal, created, leftOut };
}

function resultToPublish(goal: Goal): Verified {
  const { id, status, result, review, project } = goal;
  if (status !== "done") throw refusal(`Goal ${id} is ${status}, not done. See: goal show ${id}`);
  if (!result?.commit || !result.receipt) throw refusal(whyNoChange(goal));
  if (review?.action === "discarded")
    throw refusal(`Goal ${id} was discarded. Its change can still be read with: goal diff ${id}`);
  if (!existsSync(project)) throw refusal(`The project is no longer at ${project}. Move it back.`);
  return { commit: result.commit, receipt: result.receipt };
}

/** The same for the same changed lines, whichever goal or machine made them and wherever in their files they now are. */
async function fingerprint(caller: Caller, goal: Goal, own: Verified, base: string): Promise<string> {
  const patch = await repositoryOf(caller, goal).diff(goal.spec.snapshot.commit, own.commit, "--unified=0", "--binary");
  return digest(`${base}\n${patch.toString("latin1").replace(/^(index|@@) .*\n/gm, "")}`);
}

async function push(caller: Caller, goal: Goal, own: Verified, remote: Remote, { branch, base }: Branches) {
  const repository = repositoryOf(caller, goal);
  const { snapshot } = goal.spec;
  const place = `${remote.name}/${base}`;

  const tip = await remote.tipOf(base);
  if (!tip)
    throw new UserError(
      `${remote.name} has no branch ${base}. Push it, or name another: goal pr ${goal.id} --base <branch>`,
    );
  const fork = snapshot.head && (await remote.forkPoint(snapshot.head, tip));
  if (!fork)
    throw refusal(`${place} shares no history with the start of goal ${goal.id}. A shallow clone may need more depth.`);

  const merge = await mergeOnto(repository, { from: snapshot.commit, to: own.commit }, tip);
  const isAddingNothing = "tree" in merge && merge.tree === (await repository.treeOf(tip));
  if (isAddingNothing)
    throw refusal(`The change of goal ${goal.id} adds nothing to ${place}. If it is there already, pull.`);

  const leftOut = [
    ...(snapshot.hasUncommitted ? ["your uncommitted work"] : []),
    ...(fork.ahead ? [`${counted(fork.ahead, "commit")} that ${place} lacks`] : []),
    ...(goal.afterId ? [`the change of goal ${goal.afterId}`] : []),
  ];
  // What the change needs may have reached the remote since, and then its tip will do.
  let verified = await rebase(caller, goal, own, fork.commit);
  if ("problem" in verified && tip !== fork.commit) verified = await rebase(caller, goal, own, tip);
  if ("problem" in verified) throw refusal(dependence(caller, goal, { place, leftOut, ...verified }));

  const taken = await remote.tipOf(branch);
  if (taken && (await repository.treeOf(taken)) !== verified.receipt.tree)
    throw refusal(
      `${remote.name} has a branch ${branch} with other work on it. Open its pull request by hand, or delete it.`,
    );
  if (!taken) await remote.push(verified.commit, branch, fork.commit);
  return { receipt: verified.receipt, leftOut };
}

function dependence(caller: Caller, goal: Goal, found: { place: string; leftOut: string[]; problem: string }): string {
  const { place, leftOut, problem } = found;
  const below = goal.afterId && pullRequestOf(caller.store, requireGoal(caller, goal.afterId))?.branch;
  const cure = below
    ? `To stack it on the pull request of goal ${goal.afterId}: goal pr ${goal.id} --base ${below}`
    : `Get that work onto ${place} and try again, or queue the goal anew without it.`;
  return `Goal ${goal.id} depends on ${leftOut.join(" or ")}: on ${place} alone, ${problem.replace(/\.$/, "")}.\n${cure}`;
}

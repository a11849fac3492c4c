import { existsSync } from "node:fs";
import { UserError, WrongStateError } from "../../base/errors.ts";
import { type NextStep, nextStep } from "../../base/next-step.ts";
import type { Paths } from "../../base/paths.ts";
import { type AppliedChange, type Goal, isActive } from "../../state/queue/goal.ts";
import { recordReview } from "../../state/queue/review.ts";
import { findLatestRevision, followRefreshes, listVersions } from "../../state/queue/revisions.ts";
import { applyRefusal, readWorkingTree, type WorkingTree } from "../../workspace/apply/working-tree.ts";
import { formatPaths } from "../../workspace/git/file-names.ts";
import { onGitError } from "../../workspace/git/git.ts";
import { mergeOnto, type TreePair } from "../../workspace/git/merge.ts";
import { isChangeReadable } from "../../workspace/git/objects.ts";
import type { Repository, TreeChange } from "../../workspace/git/repository.ts";
import { trustsModes } from "../../workspace/staging/conversion.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { requireGoal } from "../goals/lookup.ts";
import { changeFiles, withApplyLock } from "./apply-transaction.ts";
import {
  explainLostChange,
  explainNoChange,
  findChangeToMerge,
  findUnappliedParent,
  openGoalRepository,
  requireReadableChange,
} from "./change.ts";

export interface ApplyResult {
  goal: Goal;
  files: string[];
  /** Whether the checks passed on exactly the files that the user now has. */
  verified: boolean;
}

export type ApplyOptions = { partial?: boolean; verify: boolean };

/** Merges a goal's own change into the current working tree, after running the checks on the merged result. */
export const applyGoal = (app: App, caller: Caller, id: string, options: ApplyOptions): Promise<ApplyResult> =>
  withGoalLocked(app, caller, id, (goal) => apply(app, caller, goal, options));

/** Takes back what `apply` did, and keeps whatever the user has changed since. */
export const undoGoal = (app: App, caller: Caller, id: string): Promise<ApplyResult> =>
  withGoalLocked(app, caller, id, (goal) => undo(app, caller, goal));

async function withGoalLocked(
  app: App,
  caller: Caller,
  id: string,
  work: (goal: Goal) => Promise<Omit<ApplyResult, "goal">>,
) {
  const findGoal = () => {
    const named = requireGoal(app.store, id);
    return named.applied ? named : followRefreshes(app.store, named);
  };
  return withApplyLock(app, caller, findGoal().project, async () => {
    // The goal is read again under the lock, because the previous holder may have changed it.
    const goal = findGoal();
    return { ...(await work(goal)), goal: requireGoal(app.store, goal.id) };
  });
}

async function apply(app: App, caller: Caller, goal: Goal, options: ApplyOptions): Promise<Omit<ApplyResult, "goal">> {
  const commit = requireResultCommit(goal, options.partial ?? false);
  requireProject(goal);
  const missing = findUnappliedParent(app.store, goal);
  if (missing)
    caller.warn(`Goal ${goal.id} builds on goal ${missing}, which is not applied.`, [
      nextStep("To take that one too", "apply", missing),
    ]);

  const latest = findLatestRevision(app.store, goal);
  if (latest)
    caller.warn(`Goal ${goal.id} was revised by goal ${latest.id}.`, [
      nextStep("To take the revision", "apply", latest.id),
    ]);

  const repository = openGoalRepository(app.paths, caller, goal);
  // An earlier apply of this goal, such as its best work before a retry, is reversed first.
  const earlier = goal.applied && (await reverseAppliedChange(repository, goal.applied));
  const changes = await repository
    .changes(goal.spec.snapshot.commit, commit)
    .catch(explainLostChange(repository, goal));
  // A revision may also take back a part of what another version changed.
  const applies = listVersions(app.store, goal).flatMap(({ id, applied, pruned }) =>
    applied && !pruned && (earlier || id !== goal.id) ? applied : [],
  );
  const earlierChanges = (
    await Promise.all(applies.map(({ from, to }) => repository.changes(to, from).catch(onGitError([]))))
  ).flat();
  const [files] = await Promise.all([
    readFiles(app.paths, caller, repository, [...changes, ...earlierChanges]),
    requireReadableChange(repository, goal),
  ]);

  const takenOut = earlier ? await mergeOnto(repository, earlier, files.tree) : files;
  const from = "tree" in takenOut ? takenOut.tree : files.tree;
  const change = await findChangeToMerge(app.store, repository, goal, { commit, onto: from });
  const to = await mergeOrRefuse(repository, change, from, ...adviseOnConflict(goal, missing));
  if (to === files.tree && from === to) {
    if (!goal.review) recordReview(app.store, goal.id, { action: goal.applied ? "applied" : "merged" });
    return { files: [], verified: false };
  }

  const isVerified = goal.result?.receipt?.tree === to;
  const mustVerify = options.verify && !isVerified && to !== files.tree;
  if (mustVerify) await (await import("./apply-checks.ts")).verifyMergedTree(app, caller, goal, files.snapshot, to);

  // If the earlier change could not be taken out, it is still in the files, and `undo` has to cover it too.
  const applied = { ...("tree" in takenOut ? { from, to } : change), commit };
  const written = await changeFiles(app, caller, files, to, { command: "apply", goalId: goal.id, applied });
  warnOfIgnoredModes(caller, files, changes);
  const { adviseInstall } = await import("./install-advice.ts");
  const install = await adviseInstall(repository, goal, { from: files.tree, to, paths: written });
  if (install) caller.warn(install);
  return { files: written, verified: written.length > 0 && (isVerified || mustVerify) };
}

async function undo(app: App, caller: Caller, goal: Goal): Promise<Omit<ApplyResult, "goal">> {
  const { id, applied } = goal;
  if (!applied) throw new WrongStateError(`Goal ${id} is not applied, so there is nothing to undo.`);
  if (goal.pruned) throw applyRefusal(`${explainNoChange(goal)} Take its change out by hand.`);
  requireProject(goal);

  const repository = openGoalRepository(app.paths, caller, goal);
  const change = await reverseAppliedChange(repository, applied);
  if (!change)
    throw applyRefusal(
      `${goal.project} no longer has the commits that goal ${id} was applied to. Take its change out by hand.`,
    );

  const changes = await repository.changes(change.from, change.to);
  const files = await readFiles(app.paths, caller, repository, changes);
  const advice = "If later goals changed those lines, undo them first. Otherwise take the change out by hand.";
  const to = await mergeOrRefuse(repository, change, files.tree, advice);

  // A part of the change that is not in the files may be in a stash or on another branch, and could come back.
  const found = new Set((await repository.changes(files.tree, to)).map(({ path }) => path));
  const elsewhere = changes.map(({ path }) => path).filter((path) => !found.has(path));
  if (elsewhere.length) {
    caller.warn(
      `The change of goal ${id} is not in ${formatPaths(elsewhere)}. If it is stashed or on another branch, bring it back.`,
      [nextStep("Then", "undo", id)],
    );
  }
  if (!found.size) return { files: [], verified: false };

  const intent = { command: "undo", goalId: id, applied: elsewhere.length ? applied : null } as const;
  return { files: await changeFiles(app, caller, files, to, intent), verified: false };
}

/** Returns undefined if the change's git objects are gone, because the history was rewritten or cloned again. */
async function reverseAppliedChange({ git }: Repository, { from, to }: AppliedChange): Promise<TreePair | undefined> {
  return (await isChangeReadable(git, from, to)) ? { from: to, to: from } : undefined;
}

// Warnings about files that the snapshot leaves out are dropped. They were given when the goal was submitted.
const readFiles = (paths: Paths, { env }: Caller, repository: Repository, changes: TreeChange[]) =>
  readWorkingTree(repository, changes, { env, state: paths.state, warn() {} }).catch((error: unknown) =>
    Promise.reject(error instanceof UserError ? applyRefusal(error.message, error.nextSteps) : error),
  );

function adviseOnConflict({ id, status }: Goal, unappliedParent: number | undefined): [string, NextStep[]?] {
  if (unappliedParent) return [`Apply goal ${unappliedParent} first.`];
  if (status !== "done") return ["Queue the goal again on today's files, or merge by hand."];
  return ["", [nextStep("To move it onto your files and resolve that", "refresh", id)]];
}

async function mergeOrRefuse(
  repository: Repository,
  change: TreePair,
  onto: string,
  advice: string,
  nextSteps?: NextStep[],
): Promise<string> {
  const merge = await mergeOnto(repository, change, onto);
  if ("tree" in merge) return merge.tree;
  throw applyRefusal(
    `The change conflicts with yours in ${formatPaths(merge.conflicts)}. ${advice}`.trimEnd(),
    nextSteps,
  );
}

function warnOfIgnoredModes({ warn }: Caller, { conversion }: WorkingTree, changes: TreeChange[]): void {
  const executable = changes.filter(({ before, after }) => after?.mode === "100755" && before?.mode !== after.mode);
  if (trustsModes(conversion) || !executable.length) return;
  warn(
    `With core.fileMode=false, git does not notice that ${formatPaths(executable.map(({ path }) => path))} is executable. Stage it with: git add --chmod=+x`,
  );
}

function requireProject({ project, spec, result }: Goal): void {
  if (existsSync(project)) return;

  // A linked worktree can be removed while its repository stays.
  const gitFolder = spec.project.git?.folder;
  const otherWay =
    result?.branch && gitFolder && existsSync(gitFolder) ? `, or merge ${result.branch} from ${gitFolder}` : "";
  throw applyRefusal(`The project is no longer at ${project}. Move it back${otherWay}.`);
}

function requireResultCommit(goal: Goal, partial: boolean): string {
  const { id, status, result, review } = goal;
  if (isActive(goal)) throw applyRefusal(`Goal ${id} is still ${status}.`, [nextStep("To follow it", "wait", id)]);
  if (!result?.commit) throw applyRefusal(explainNoChange(goal));
  if (review?.action === "discarded")
    throw applyRefusal(`Goal ${id} was discarded.`, [nextStep("To read its change", "diff", id)]);
  if (status !== "done" && !partial)
    throw applyRefusal(`Goal ${id} is ${status}, not done.`, [
      nextStep("To take its best work anyway", "apply", id, { partial: true }),
    ]);
  return result.commit;
}

import { existsSync } from "node:fs";
import { evictGoal } from "../cache/upkeep.ts";
import { isMet } from "../checks/check.ts";
import { isProgress } from "../checks/compare.ts";
import { summariseFailure } from "../checks/explain.ts";
import { Refusal, WrongState } from "../config/user-error.ts";
import { takeBaseline } from "../coordinator/baseline.ts";
import type { Grounds } from "../coordinator/grounds.ts";
import { aimedChecks } from "../executors/executor.ts";
import { Halt } from "../queue/ending.ts";
import { type Goal, isActive } from "../queue/goal.ts";
import { latestApplied, recordReview } from "../queue/review.ts";
import { regressions } from "../validators/regressions.ts";
import { mergeOnto } from "../workspace/merge.ts";
import type { Repository } from "../workspace/repository.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import { changeWorkingTree } from "../workspace/working-tree.ts";
import { type Caller, requireGoal, snapshotNow } from "./caller.ts";
import { circumstancesOf, withConsent } from "./circumstances.ts";
import { finishedChange, withGrounds } from "./grounds.ts";
import { requireReadableChange } from "./lost-change.ts";
import { repositoryOf, whyNoChange } from "./read.ts";

export interface Applied {
  goal: Goal;
  files: string[];
  /** Whether the checks have seen exactly these files together. */
  verified: boolean;
}

const pathsOf = async (repository: Repository, { from, to }: { from: string; to: string }) =>
  (await repository.changes(from, to)).map(({ path }) => path);

const refusal = (why: string) => new Refusal(`${why}\nNothing was changed.`);

/** Merges a goal's own change into today's working tree, once the two have been checked together. */
export async function applyGoal(
  caller: Caller,
  id: string,
  options: { partial?: boolean; verify: boolean },
): Promise<Applied> {
  const goal = requireGoal(caller, id);
  const commit = resultToApply(goal, options.partial ?? false);
  requireProject(goal);
  const missing = missingEarlierGoal(caller, goal);
  if (missing)
    caller.warn(
      `Goal ${goal.id} builds on goal ${missing}, which is not applied. Take it too with: goal apply ${missing}`,
    );

  const repository = repositoryOf(caller, goal);
  await requireReadableChange(repository, goal);
  // What an earlier apply wrote counts as there, even under a name that snapshots leave out.
  const also = goal.review?.action === "applied" ? await pathsOf(repository, goal.review) : [];
  const snapshot = await snapshotNow(caller, repository, { also });
  const cure = missing ? `Apply goal ${missing} first.` : "Queue the goal again on today's files, or merge by hand.";
  const trees = await merged(repository, { from: goal.spec.snapshot.commit, to: commit }, snapshot, cure);
  if (trees.from === trees.to) {
    if (!goal.review) recordReview(caller.store, goal.id, { action: "merged" });
    return { goal: requireGoal(caller, id), files: [], verified: false };
  }

  const isVerified = goal.result?.receipt?.tree === trees.to;
  if (options.verify && !isVerified) await verify(caller, goal, snapshot, trees.to);

  const files = await write(caller, repository, trees);
  // After a second apply, `undo` still has the whole of the first to take back.
  if (goal.review?.action !== "applied") recordReview(caller.store, goal.id, { action: "applied", ...trees });
  return { goal: requireGoal(caller, id), files, verified: isVerified || options.verify };
}

function requireProject({ project }: Goal): void {
  if (!existsSync(project)) throw refusal(`The project is no longer at ${project}. Move it back.`);
}

/** The goal that this one builds on, if its change has not been taken. */
function missingEarlierGoal(caller: Caller, { afterId }: Goal): number | undefined {
  const earlier = afterId === null ? undefined : requireGoal(caller, String(afterId));
  return earlier?.result?.commit && !earlier.review ? earlier.id : undefined;
}

/** Takes back what `apply` did, and keeps whatever the user has changed since. */
export async function undoGoal(caller: Caller, id: string): Promise<Applied> {
  const goal = requireGoal(caller, id);
  if (goal.review?.action !== "applied")
    throw new WrongState(`Goal ${goal.id} is not applied, so there is nothing to undo.`);
  if (goal.pruned) throw refusal(`${whyNoChange(goal)} Take its change out by hand.`);
  requireProject(goal);

  const repository = repositoryOf(caller, goal);
  const change = { from: goal.review.to, to: goal.review.from };
  const also = await pathsOf(repository, change);
  const cure = "If later goals changed those lines, undo them first. Otherwise take the change out by hand.";
  const trees = await merged(repository, change, await snapshotNow(caller, repository, { also }), cure);
  const files = await write(caller, repository, trees);
  caller.store.write(() => {
    evictGoal(caller.store, goal.id);
    recordReview(caller.store, goal.id, null);
  });
  return { goal: requireGoal(caller, id), files, verified: false };
}

function resultToApply(goal: Goal, partial: boolean): string {
  const { id, status, result, review } = goal;
  if (isActive(goal)) throw refusal(`Goal ${id} is still ${status}. Follow it with: goal wait ${id}`);
  if (!result?.commit) throw refusal(whyNoChange(goal));
  if (review?.action === "discarded")
    throw refusal(`Goal ${id} was discarded. Its change can still be read with: goal diff ${id}`);
  if (status !== "done" && !partial)
    throw refusal(`Goal ${id} is ${status}, not done. To take its best work anyway: goal apply ${id} --partial`);
  return result.commit;
}

async function merged(repository: Repository, change: { from: string; to: string }, snapshot: Snapshot, cure: string) {
  const from = await repository.treeOf(snapshot.commit);
  const merge = await mergeOnto(repository, change, from);
  if ("tree" in merge) return { from, to: merge.tree };
  throw refusal(`The change conflicts with yours in ${merge.conflicts.slice(0, 10).join(", ")}. ${cure}`);
}

async function write(caller: Caller, repository: Repository, trees: { from: string; to: string }): Promise<string[]> {
  caller.signal.throwIfAborted();
  const obstacles = await changeWorkingTree(repository, trees, caller.env);
  if (obstacles.length) {
    throw refusal(
      `${obstacles.slice(0, 10).join(", ")} would be overwritten: git ignores it, it is secret, or it has just changed. Move it away and try again.`,
    );
  }
  return pathsOf(repository, trees);
}

async function verify(caller: Caller, goal: Goal, snapshot: Snapshot, tree: string): Promise<void> {
  const { text, project, spec } = goal;
  const circumstances = await withConsent(caller, project, await circumstancesOf(caller, project, spec.request));

  const watch = latestApplied(caller.store, project).flatMap(({ spec: { request } }) => [
    ...request.until,
    ...request.check,
  ]);

  const problem = await withGrounds(caller, { ...spec, ...circumstances, snapshot, text, watch }, (grounds) =>
    problemWith(grounds, tree, goal),
  ).catch((error: unknown) => (error instanceof Halt ? error.message : Promise.reject(error)));
  if (problem)
    throw refusal(
      `${problem}\nTo apply it all the same: goal apply ${goal.id}${goal.status === "done" ? "" : " --partial"} --no-verify`,
    );
}

async function problemWith(grounds: Grounds, tree: string, goal: Goal): Promise<string | undefined> {
  const { start, ports } = grounds;
  await takeBaseline(grounds, { stopIfMet: false });
  const { problem } = await ports.install(tree);
  if (problem) return problem;

  const { rejected } = await regressions.judge(
    await finishedChange(grounds, tree, { text: goal.text, request: goal.spec.request }),
    ports,
  );
  if (rejected) return `Together with your files, ${rejected.why}.`;

  // The user's own new errors may keep an aimed check red, but the change must still help.
  for (const check of goal.status === "done" ? aimedChecks(grounds) : []) {
    const [before, after] = [await ports.check(check, start), await ports.check(check, tree)];
    if (!isMet(check, after) && !isProgress(check, before, after))
      return `Together with your files, ${summariseFailure(check, after)}.`;
  }
  return undefined;
}

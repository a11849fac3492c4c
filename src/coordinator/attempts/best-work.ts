// A goal that stops before it is done still shows the user its best work. This file chooses and saves that work.
import type { RetryState } from "../../attempt/checkpoint-table.ts";
import { getMustPassChecks } from "../../attempt/spec.ts";
import { isProgress } from "../../checks/compare.ts";
import { formatUnfinishedCommitMessage } from "../commit-message.ts";
import { toCheckRecord } from "../setup/baseline.ts";
import type { GoalRun } from "../setup/goal-run.ts";

/** Whether at least one aimed check is nearer to passing on `tree` than on `other`, and none is further from it. */
export async function isCloserToGoal({ context, scope }: GoalRun, tree: string, other: string): Promise<boolean> {
  let isCloser = false;
  for (const check of getMustPassChecks({ checks: context.checks, subtask: scope.subtask })) {
    const [before, after] = [await context.ports.check(check, other), await context.ports.check(check, tree)];
    if (isProgress(check, after, before)) return false;
    isCloser ||= isProgress(check, before, after);
  }
  return isCloser;
}

/** Prefers the newer `tree`, unless `best` is closer to the goal, or `tree` has a regression and `best` has none. */
export async function chooseBetterTree(
  run: GoalRun,
  { best, regressedBest }: RetryState,
  tree: string,
  { hasRegression }: { hasRegression: boolean },
): Promise<string> {
  const isBestSound = best !== run.context.start && best !== regressedBest;
  return (hasRegression && isBestSound) || (await isCloserToGoal(run, best, tree)) ? best : tree;
}

/** Stores a tree and its check results as the goal's result so far. A subtask's work is stored only once it is merged. */
export async function saveBestWork(run: GoalRun, best: string): Promise<void> {
  const { start, checks, ports, findResult } = run.context;
  if (run.scope.subtask) return;
  await saveUnfinishedCommit(run, best);

  const records = [];
  for (const check of checks) {
    const after = check.role === "watched" ? findResult(check, best) : await ports.check(check, best);
    records.push(toCheckRecord(check, await ports.check(check, start), after));
  }
  run.writer.updateResult({ checks: records });
}

export async function saveUnfinishedCommit({ goal, context, writer }: GoalRun, tree: string): Promise<void> {
  const message = writer.redact(formatUnfinishedCommitMessage(goal));
  const commit =
    tree === context.start || tree === goal.spec.revision?.tree
      ? null
      : await context.workspaceConfig.repository.commit(tree, goal.spec.snapshot.commit, message);
  writer.updateResult({ commit });
}

/** For a goal with a number: the last attempt that improved it. */
export const findKept = ({ writer }: Pick<GoalRun, "writer">) => writer.checkpoints("kept").steps.at(-1);

import { getMustPassChecks } from "../../attempt/spec.ts";
import { regressionsValidator } from "../../attempt/validators/regressions.ts";
import { nextStep } from "../../base/next-step.ts";
import { isMet } from "../../checks/check.ts";
import { isProgress } from "../../checks/compare.ts";
import { summariseFailure } from "../../checks/explain.ts";
import { takeBaseline } from "../../coordinator/setup/baseline.ts";
import type { CheckContext } from "../../coordinator/setup/check-context.ts";
import { Halt } from "../../state/queue/ending.ts";
import { type Goal, getTaskText } from "../../state/queue/goal.ts";
import { listGoalNotes } from "../../state/queue/read.ts";
import { listRecentlyAppliedGoals } from "../../state/queue/review.ts";
import { applyRefusal } from "../../workspace/apply/working-tree.ts";
import type { Snapshot } from "../../workspace/snapshot/snapshot.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { createCandidateFromTree, withCheckContext } from "../project/local-checks.ts";
import { loadConfirmedConfig } from "../project/sandbox-consent.ts";

/**
 * Runs the checks on `tree`, the user's files with a goal's change merged in. Throws if it is worse than `snapshot`.
 */
export async function verifyMergedTree(
  app: App,
  caller: Caller,
  goal: Goal,
  snapshot: Snapshot,
  tree: string,
): Promise<void> {
  const { project, spec } = goal;
  const text = getTaskText(goal);
  const config = await loadConfirmedConfig(app.paths, caller, project, spec.request);

  const watch = listRecentlyAppliedGoals(app.store, project).flatMap(({ spec: { request } }) => [
    ...request.until,
    ...request.check,
  ]);

  const options = { ...(goal.status !== "done" && { partial: true }), verify: false };
  const skipChecks = nextStep("To apply it all the same", "apply", goal.id, options);

  const problem = await withCheckContext(
    app,
    caller,
    { ...spec, ...config, snapshot, text, watch, goalId: goal.id },
    (checkContext) => findMergeProblem(checkContext, tree, goal, listGoalNotes(app.store, goal.id)),
  ).catch((error: unknown) => {
    throw error instanceof Halt ? applyRefusal(error.message, [...error.nextSteps, skipChecks]) : error;
  });
  const refresh = goal.status === "done" ? [nextStep("To have it adapted to your files", "refresh", goal.id)] : [];
  if (problem) throw applyRefusal(problem, [...refresh, skipChecks]);
}

async function findMergeProblem(
  checkContext: CheckContext,
  tree: string,
  goal: Goal,
  notes: string[],
): Promise<string | undefined> {
  const { start, ports } = checkContext;
  await takeBaseline(checkContext, { stopIfMet: false });
  const { problem } = await ports.install(tree);
  if (problem) return problem;

  const { rejected } = await regressionsValidator.judge(
    await createCandidateFromTree(checkContext, tree, { text: getTaskText(goal), request: goal.spec.request, notes }),
    ports,
  );
  if (rejected) return `Together with your files, ${rejected.why}.`;

  // The user's own new errors may keep an aimed check failing, but the change must still improve it.
  for (const check of goal.status === "done" ? getMustPassChecks(checkContext) : []) {
    const [before, after] = [await ports.check(check, start), await ports.check(check, tree)];
    if (!isMet(check, after) && !isProgress(check, before, after))
      return `Together with your files, ${summariseFailure(check, after)}.`;
  }
  return undefined;
}

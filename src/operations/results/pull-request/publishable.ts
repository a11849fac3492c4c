import { existsSync } from "node:fs";
import { ActionableError } from "../../../base/errors.ts";
import { type NextStep, nextStep } from "../../../base/next-step.ts";
import type { Goal } from "../../../state/queue/goal.ts";
import type { GoalResult, Receipt } from "../../../state/queue/result.ts";
import type { TreePair } from "../../../workspace/git/merge.ts";
import { explainNoChange } from "../change.ts";

export type PublishableGoal = Goal & { result: GoalResult & { commit: string; receipt: Receipt } };

export const pushRefusal = (why: string, nextSteps?: NextStep[]) =>
  new ActionableError(`${why}\nNothing was pushed.`, nextSteps);

export const refreshOnto = (base: string, { id }: Goal) =>
  nextStep(`To move it onto ${base} and resolve that`, "refresh", id, { base });

export const getOwnChange = ({ spec, result }: PublishableGoal): TreePair => ({
  from: spec.snapshot.commit,
  to: result.commit,
});

export function requirePublishable(goal: Goal): PublishableGoal {
  const { id, status, result, review, project } = goal;
  if (status !== "done") throw pushRefusal(`Goal ${id} is ${status}, not done.`, [nextStep("To see why", "show", id)]);
  if (!result?.commit || !result.receipt) throw pushRefusal(explainNoChange(goal));
  if (review?.action === "discarded")
    throw pushRefusal(`Goal ${id} was discarded.`, [nextStep("To read its change", "diff", id)]);
  if (!existsSync(project)) throw pushRefusal(`The project is no longer at ${project}. Move it back.`);
  return { ...goal, result: { ...result, commit: result.commit, receipt: result.receipt } };
}

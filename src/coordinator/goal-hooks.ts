import { createHookRunner } from "../agent/policy/hooks.ts";
import { type Ending, Halt } from "../state/queue/ending.ts";
import type { Goal } from "../state/queue/goal.ts";
import { findGoal } from "../state/queue/read.ts";
import type { LeasedGoal } from "./leased-goal.ts";
import type { GoalWriter } from "./ports/goal-writer.ts";

export const createGoalHooks = ({ id, text, project, spec }: Goal) =>
  createHookRunner(spec.settings.hooks, { id, text, project }, spec.env);

/** Halts the goal if a `goalStart` hook vetoes it. Hooks that have passed do not run again when the goal resumes. */
export async function runStartHooks(goal: Goal, writer: GoalWriter, signal: AbortSignal): Promise<void> {
  const passed = writer.checkpoints("start-hooks");
  if (passed.steps.length || !goal.spec.settings.hooks.goalStart.length) return;

  const answer = await createGoalHooks(goal)({ event: "goalStart" }, signal);
  if ("veto" in answer) {
    const message = `A hook kept the goal from starting: ${answer.veto}`;
    throw new Halt({ status: "failed", reason: "refused", message });
  }
  passed.add(true);
}

/** Runs the `goalEnd` hooks of a goal that is done or has failed. A hook that fails only causes a warning. */
export async function runEndHooks(
  { goal, store, signal, formatMessage = (message) => message }: LeasedGoal,
  writer: GoalWriter,
  ending: Ending,
): Promise<void> {
  const { status, reason, message, nextSteps } = writer.redact(ending);
  if (status !== "done" && status !== "failed") return;

  const branch = findGoal(store, goal.id)?.result?.branch ?? null;
  const event = { event: "goalEnd", status, reason, message: formatMessage(message, nextSteps), branch } as const;
  const answer = await createGoalHooks(goal)(event, signal).catch(() => ({ veto: "the daemon stopped" }));
  if ("veto" in answer)
    writer.record({ type: "warning", message: `A hook at the goal's end did not succeed: ${answer.veto}` });
}

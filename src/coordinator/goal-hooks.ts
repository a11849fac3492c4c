import { createHookRunner } from "../agent/policy/hooks.ts";
import { findUntrustedScripts, TRUST_STEP } from "../base/config/trust.ts";
import { nextStep } from "../base/next-step.ts";
import type { Paths } from "../base/paths.ts";
import { type Ending, Halt, setupProblem } from "../state/queue/ending.ts";
import type { Goal } from "../state/queue/goal.ts";
import { findGoal } from "../state/queue/read.ts";
import type { LeasedGoal } from "./leased-goal.ts";
import type { GoalWriter } from "./ports/goal-writer.ts";

/** Blocks the goal if a script of the project's hooks, MCP servers or modules has changed since it was trusted. */
export function requireTrustedScripts({ id, spec }: Goal, paths: Paths): void {
  const { projectPrograms } = spec.settings;
  const [script] = projectPrograms ? findUntrustedScripts(paths, projectPrograms) : [];
  if (script)
    throw setupProblem(`${script} has changed since you trusted this project, so it was not run.`, [
      TRUST_STEP,
      nextStep("Then", "retry", id),
    ]);
}

export function createGoalHooks(goal: Goal, paths: Paths) {
  const { id, text, project, spec } = goal;
  return createHookRunner(spec.settings.hooks, { id, text, project }, spec.env, () =>
    requireTrustedScripts(goal, paths),
  );
}

/** Halts the goal if a `goalStart` hook vetoes it. Hooks that have passed do not run again when the goal resumes. */
export async function runStartHooks({ goal, paths, signal }: LeasedGoal, writer: GoalWriter): Promise<void> {
  const passed = writer.checkpoints("start-hooks");
  if (passed.steps.length || !goal.spec.settings.hooks.goalStart.length) return;

  const answer = await createGoalHooks(goal, paths)({ event: "goalStart" }, signal);
  if ("veto" in answer) {
    const message = `A hook kept the goal from starting: ${answer.veto}`;
    throw new Halt({ status: "failed", reason: "refused", message });
  }
  passed.add(true);
}

/** Runs the `goalEnd` hooks of a goal that is done or has failed. A hook that fails only causes a warning. */
export async function runEndHooks(
  { goal, store, paths, signal, formatMessage = (message) => message }: LeasedGoal,
  writer: GoalWriter,
  ending: Ending,
): Promise<void> {
  const { status, reason, message, nextSteps } = writer.redact(ending);
  if (status !== "done" && status !== "failed") return;

  const branch = findGoal(store, goal.id)?.result?.branch ?? null;
  const event = { event: "goalEnd", status, reason, message: formatMessage(message, nextSteps), branch } as const;
  const answer = await createGoalHooks(goal, paths)(event, signal).catch((error: unknown) => ({
    veto: error instanceof Halt ? error.message : "the daemon stopped",
  }));
  if ("veto" in answer)
    writer.record({ type: "warning", message: `A hook at the goal's end did not succeed: ${answer.veto}` });
}

import { type Ending, Halt } from "../state/queue/ending.ts";
import { findGoal } from "../state/queue/read.ts";
import type { GoalWriter, LeasedGoal } from "./ports/goal-writer.ts";
import { createGoalHooks } from "./ports/tool-gate.ts";

/** Until it has passed once, it can keep the goal from starting. */
export async function runStartHooks({ goal, signal }: LeasedGoal, records: GoalWriter): Promise<void> {
  const passed = records.checkpoints<true>("start-hooks");
  if (passed.steps.length || !goal.spec.settings.hooks.goalStart.length) return;

  const answer = await createGoalHooks(goal)({ event: "goalStart" }, signal);
  if ("veto" in answer)
    throw new Halt({
      status: "failed",
      reason: "refused",
      message: `A hook kept the goal from starting: ${answer.veto}`,
    });
  passed.add(true);
}

/** Runs when a goal is done or has failed. It can change nothing, so its failure is only a warning. */
export async function runEndHooks(
  { goal, store, signal }: LeasedGoal,
  records: GoalWriter,
  ending: Ending,
): Promise<void> {
  const { status, reason, message } = records.redact(ending);
  if (status !== "done" && status !== "failed") return;

  const branch = findGoal(store, goal.id)?.result?.branch ?? null;
  const answer = await createGoalHooks(goal)({ event: "goalEnd", status, reason, message, branch }, signal).catch(
    () => ({
      veto: "the daemon stopped",
    }),
  );
  if ("veto" in answer)
    records.record({ type: "warning", message: `A hook at the goal's end did not succeed: ${answer.veto}` });
}

import { type Ending, Halt } from "../queue/ending.ts";
import { findGoal } from "../queue/read.ts";
import { hooksOf } from "./authority.ts";
import type { Assignment, Records } from "./records.ts";

/** Until it has passed once, it can keep the goal from starting. */
export async function runStartHooks({ goal, signal }: Assignment, records: Records): Promise<void> {
  const passed = records.checkpoints<true>("start-hooks");
  if (passed.steps.length || !goal.spec.settings.hooks.goalStart.length) return;

  const answer = await hooksOf(goal)({ event: "goalStart" }, signal);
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
  { goal, store, signal }: Assignment,
  records: Records,
  ending: Ending,
): Promise<void> {
  const { status, reason, message } = records.redact(ending);
  if (status !== "done" && status !== "failed") return;

  const branch = findGoal(store, goal.id)?.result?.branch ?? null;
  const answer = await hooksOf(goal)({ event: "goalEnd", status, reason, message, branch }, signal).catch(() => ({
    veto: "the daemon stopped",
  }));
  if ("veto" in answer)
    records.record({ type: "warning", message: `A hook at the goal's end did not succeed: ${answer.veto}` });
}

import { parseGoalOptions } from "../../../operations/goals/options.ts";
import { refreshGoal, reviseGoal } from "../../../operations/results/revise.ts";
import type { CommandContext } from "../context.ts";
import { followOrPrint, readGoalText } from "./add.ts";

type Flags = { detach?: boolean; base?: string };

export async function revise(
  context: CommandContext,
  id: string,
  given: string,
  { detach, ...flags }: Flags,
): Promise<void> {
  const goal = await reviseGoal(context.app, context.caller, id, await readGoalText(given), parseGoalOptions(flags));
  await followOrPrint(context, goal, detach);
}

export async function refresh(context: CommandContext, id: string, { detach, base, ...flags }: Flags): Promise<void> {
  const goal = await refreshGoal(context.app, context.caller, id, { ...parseGoalOptions(flags), base });
  await followOrPrint(context, goal, detach);
}

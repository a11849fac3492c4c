import { parseGoalOptions } from "../../../operations/goals/options.ts";
import { answerGoal, cancelGoal, noteGoal, prioritiseGoal, retryGoal } from "../../../operations/goals/steer.ts";
import type { CommandContext } from "../context.ts";
import { printGoal } from "./goals.ts";

export const cancel = async (context: CommandContext, id: string) =>
  printGoal(context, await cancelGoal(context.app, context.caller, id));

export async function retry(
  context: CommandContext,
  id: string,
  note: string | undefined,
  options: Record<string, unknown>,
): Promise<void> {
  await printGoal(context, await retryGoal(context.app, context.caller, id, note, parseGoalOptions(options)));
}

export const note = (context: CommandContext, id: string, text: string) =>
  printGoal(context, noteGoal(context.app, context.caller, id, text));

export const priority = (context: CommandContext, id: string, value: string) =>
  printGoal(context, prioritiseGoal(context.app.store, id, value));

export const answer = async (context: CommandContext, id: string, text: string) =>
  printGoal(context, await answerGoal(context.app, context.caller, id, text));

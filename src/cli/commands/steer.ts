import { parseGoalOptions } from "../../operations/options.ts";
import { answerGoal, cancelGoal, noteGoal, prioritiseGoal, retryGoal } from "../../operations/steer.ts";
import type { Door } from "../door.ts";
import { printGoal } from "./goals.ts";

export const cancel = async (door: Door, id: string) => printGoal(door, await cancelGoal(door.caller, id));

export async function retry(
  door: Door,
  id: string,
  note: string | undefined,
  options: Record<string, unknown>,
): Promise<void> {
  await printGoal(door, await retryGoal(door.caller, id, note, parseGoalOptions(options)));
}

export const note = (door: Door, id: string, text: string) => printGoal(door, noteGoal(door.caller, id, text));

export const priority = (door: Door, id: string, value: string) =>
  printGoal(door, prioritiseGoal(door.caller, id, value));

export const answer = async (door: Door, id: string, text: string) =>
  printGoal(door, await answerGoal(door.caller, id, text));

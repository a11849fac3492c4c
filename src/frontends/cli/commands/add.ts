import { UserError } from "../../../base/errors.ts";
import { decodeText } from "../../../base/text-file.ts";
import { type GoalOptions, parseGoalOptions } from "../../../operations/goals/options.ts";
import { type GoalOrigin, submitGoal } from "../../../operations/goals/submit.ts";
import { MAX_GOAL_TEXT_LENGTH } from "../../../operations/goals/text.ts";
import { toGoalView } from "../../../operations/views/goal-view.ts";
import type { Goal } from "../../../state/queue/goal.ts";
import type { LoggedEvent } from "../../../state/trace/event.ts";
import { formatMessage } from "../../next-steps.ts";
import type { CommandContext } from "../context.ts";
import { Progress } from "../render/progress.ts";
import { describeLimits } from "../render/usage.ts";
import { coloursFor, truncateLine } from "../terminal.ts";
import { followToEnd, printGoal, wait } from "./goals.ts";

export async function add(
  context: CommandContext,
  given: string,
  { detach, daemon, issue, suggestion, ...flags }: Record<string, unknown>,
): Promise<void> {
  const { app, caller } = context;
  const { text: typed, options } = await readGoalArguments(context, given, flags);
  if (typeof suggestion === "string") {
    const { submitSuggestion } = await import("../../../operations/goals/suggestions.ts");
    return followOrPrint(context, await submitSuggestion(app, caller, suggestion, options, typed), Boolean(detach));
  }

  const { text, origin } =
    typeof issue === "string"
      ? await (await import("../../../operations/goals/from-issue.ts")).readIssueGoal(app, caller, issue, typed)
      : { text: typed, origin: {} };
  if (daemon === false) return runInForeground(context, text, options, origin);
  await followOrPrint(context, await submitGoal(app, caller, text, options, origin), Boolean(detach));
}

export async function followOrPrint(context: CommandContext, goal: Goal, isDetached = false): Promise<void> {
  if (isDetached) return printGoal(context, goal);
  printGoalHeader(context, goal);
  await wait(context, goal.id);
}

async function runInForeground(
  context: CommandContext,
  text: string,
  options: GoalOptions,
  origin: GoalOrigin,
): Promise<void> {
  const { ForegroundRun } = await import("../../../daemon/foreground.ts");
  const foreground = new ForegroundRun(context.app, context.caller, formatMessage);
  const cancel = () => void foreground.cancel().catch((error: Error) => context.caller.warn(error.message));
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, cancel);

  const progress = new Progress();
  const show = (event: LoggedEvent) => {
    progress.show(event);
    if (foreground.waitsForTomorrow(event)) cancel();
  };
  try {
    const goal = await foreground.submit(text, options, origin);
    printGoalHeader(context, goal);
    await followToEnd(context, goal.id, { show, stop: () => progress.stop() });
  } finally {
    await foreground.close();
  }
}

function printGoalHeader(context: CommandContext, goal: Goal): void {
  const { bold, dim } = coloursFor(process.stderr);
  const view = toGoalView(context.app.store, goal);
  const start = view.revises
    ? ` · starts from the result of goal ${view.revises}`
    : view.uncommittedStart
      ? " · starts from your uncommitted work"
      : "";
  console.error(`${bold(`Goal ${goal.id}`)}: ${truncateLine(goal.text, 100)}\n  ${dim(describeLimits(view) + start)}`);
}

/** Reads a goal's text and options from the command line. With --file, they are added to those of the goal file. */
export async function readGoalArguments(
  { app, caller }: CommandContext,
  given: string,
  { file, cache, memory, ...flags }: Record<string, unknown>,
) {
  // Commander sets `cache` and `memory` to true when no flag is given. That default must not override the goal file.
  const options = parseGoalOptions({ ...flags, cache: cache ? undefined : cache, memory: memory ? undefined : memory });
  const text = await readGoalText(given);
  if (typeof file !== "string") return { text, options, schedule: undefined };

  const { openGoalFile } = await import("../../../operations/goals/goal-file.ts");
  const read = await openGoalFile(app.paths, caller, file);
  return { text: `${read.text}\n\n${text}`, options: { ...read.options, ...options }, schedule: read.schedule };
}

/** `-` stands for standard input. */
export async function readGoalText(given: string): Promise<string> {
  if (given !== "-") return given;

  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > 4 * MAX_GOAL_TEXT_LENGTH)
      throw new UserError("The input is longer than the limit of 100,000 characters.");
  }
  return decodeText(bytes, "stdin");
}

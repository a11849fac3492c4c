import { decodeText } from "../../config/text-file.ts";
import { UserError } from "../../config/user-error.ts";
import { formatMessage } from "../../frontends/next-steps.ts";
import { type GoalOptions, parseGoalOptions } from "../../operations/options.ts";
import { LONGEST_TEXT, submit } from "../../operations/submit.ts";
import { viewOf } from "../../operations/view.ts";
import type { Goal } from "../../queue/goal.ts";
import type { LoggedEvent } from "../../trace/event.ts";
import type { Door } from "../door.ts";
import { Progress } from "../render/progress.ts";
import { describeLimits } from "../render/usage.ts";
import { coloursFor, oneLine } from "../terminal.ts";
import { followToEnd, printGoal, wait } from "./goals.ts";

export async function add(
  door: Door,
  given: string,
  { detach, daemon, ...flags }: Record<string, unknown>,
): Promise<void> {
  const { text, options } = await goalFrom(door, given, flags);
  if (daemon === false) return runHere(door, text, options);

  const goal = await submit(door.caller, text, options);
  if (detach) return printGoal(door, goal);

  introduce(door, goal);
  await wait(door, goal.id);
}

async function runHere(door: Door, text: string, options: GoalOptions): Promise<void> {
  const { Foreground } = await import("../../daemon/foreground.ts");
  const foreground = new Foreground(door.caller, formatMessage);
  const cancel = () => void foreground.cancel().catch((error: Error) => door.caller.warn(error.message));
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, cancel);

  const progress = new Progress();
  const show = (event: LoggedEvent) => {
    progress.show(event);
    if (foreground.waitsForTomorrow(event)) cancel();
  };
  try {
    const goal = await foreground.submit(text, options);
    introduce(door, goal);
    await followToEnd(door, goal.id, { show, stop: () => progress.stop() });
  } finally {
    await foreground.close();
  }
}

function introduce(door: Door, goal: Goal): void {
  const { bold, dim } = coloursFor(process.stderr);
  const view = viewOf(door.caller.store, goal);
  const start = view.uncommittedStart ? " · starts from your uncommitted work" : "";
  console.error(`${bold(`Goal ${goal.id}`)}: ${oneLine(goal.text, 100)}\n  ${dim(describeLimits(view) + start)}`);
}

/** A goal from the command line, over that of a goal file if one is named. */
export async function goalFrom(
  { caller }: Door,
  given: string,
  { file, cache, memory, ...flags }: Record<string, unknown>,
) {
  // These two are true when their flag is absent, which must not outvote the file.
  const options = parseGoalOptions({ ...flags, cache: cache ? undefined : cache, memory: memory ? undefined : memory });
  const text = given === "-" ? await readInput() : given;
  if (typeof file !== "string") return { text, options, schedule: undefined };

  const { openGoalFile } = await import("../../operations/goal-file.ts");
  const read = await openGoalFile(caller, file);
  return { text: `${read.text}\n\n${text}`, options: { ...read.options, ...options }, schedule: read.schedule };
}

async function readInput(): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > 4 * LONGEST_TEXT)
      throw new UserError("The input is longer than the limit of 100,000 characters.");
  }
  return decodeText(bytes, "stdin");
}

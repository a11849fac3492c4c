import { UserError } from "../../../base/errors.ts";
import { followGoal } from "../../../operations/goals/follow.ts";
import { exportGoalTraces, readGoalEvents } from "../../../operations/views/goals.ts";
import type { LoggedEvent } from "../../../state/trace/event.ts";
import { toPublicJson } from "../../next-steps.ts";
import type { CommandContext } from "../context.ts";
import { renderLogLine } from "../render/event.ts";

interface Options {
  follow?: boolean;
  jsonl?: boolean;
  otlp?: boolean;
}

export async function logs(
  { app, caller, colours, isJson, print }: CommandContext,
  id: string,
  options: Options,
): Promise<void> {
  if (options.jsonl && isJson) throw new UserError("--json prints one value, and --jsonl many. Choose one.");
  const render = (event: LoggedEvent) => (options.jsonl ? toJsonLine(event) : renderLogLine(event, colours));

  const isOneValue = isJson || options.otlp;
  if (options.follow) await followGoal(app, caller, id, (event) => isOneValue || console.log(render(event)));

  if (options.otlp) {
    const traces = await exportGoalTraces(app.store, id);
    return print(traces, () => toJsonLine(traces));
  }
  const events = readGoalEvents(app.store, id);
  await print(events, () => (options.follow ? "" : events.map(render).join("\n")));
}

/**
 * Also escapes the control and direction characters that JSON allows. Terminals act on them, and some readers treat
 * them as line ends.
 */
export const toJsonLine = (value: unknown) =>
  toPublicJson(value).replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

import { UserError } from "../../config/user-error.ts";
import { follow } from "../../operations/follow.ts";
import { eventsOf, tracesOf } from "../../operations/read.ts";
import type { LoggedEvent } from "../../trace/event.ts";
import type { Door } from "../door.ts";
import { renderLogLine } from "../render/event.ts";

interface Options {
  follow?: boolean;
  jsonl?: boolean;
  otlp?: boolean;
}

export async function logs({ caller, colours, isJson, answer }: Door, id: string, options: Options): Promise<void> {
  if (options.jsonl && isJson) throw new UserError("--json prints one value, and --jsonl many. Choose one.");
  const render = (event: LoggedEvent) => (options.jsonl ? jsonLine(event) : renderLogLine(event, colours));

  const isOneValue = isJson || options.otlp;
  if (options.follow) await follow(caller, id, (event) => isOneValue || console.log(render(event)));

  if (options.otlp) {
    const traces = await tracesOf(caller, id);
    return answer(traces, () => jsonLine(traces));
  }
  const events = eventsOf(caller, id);
  await answer(events, () => (options.follow ? "" : events.map(render).join("\n")));
}

/** JSON may leave these as they are, but terminals act on them, and some readers end a line at them. */
const jsonLine = (value: unknown) =>
  JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

import { z } from "zod";
import { parseJsonAs, parseJsonLines } from "../../parsing/json.ts";

const schema = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().optional(),
});
export type GoTestEvent = z.output<typeof schema>;

/** Parses the events of `go test -json`, or derives the same events from the text of `go test -v`. */
export function parseTestEvents(output: string): GoTestEvent[] {
  const events = parseJsonLines(schema, output);
  return events.length ? events : parseVerboseText(output);
}

function parseVerboseText(output: string): GoTestEvent[] {
  const events: GoTestEvent[] = [];
  let pending: GoTestEvent[] = [];
  let current: string | undefined;

  for (const line of output.split("\n")) {
    const [, started] = /^=== (?:RUN|CONT|NAME) +(\S+)/.exec(line) ?? [];
    const [, status, ended] = /--- (PASS|FAIL|SKIP): (\S+) \(/.exec(line) ?? [];
    const [, verdict, name] = /^(ok|FAIL) *\t(\S+)/.exec(line) ?? [];
    current = started ?? current;

    pending.push({ Action: "output", Test: verdict ? undefined : (ended ?? current), Output: `${line}\n` });
    if (status) pending.push({ Action: status.toLowerCase(), Test: ended });
    if (!verdict) continue;

    // The text names a package only after its tests.
    pending.push({ Action: verdict === "ok" ? "pass" : "fail" });
    for (const event of pending) events.push({ ...event, Package: name });
    [pending, current] = [[], undefined];
  }
  return events;
}

/** Converts the events to text, without the lines that only announce a test or its success. */
export const testEventsToText = (output: string) =>
  output
    .replace(/^\{".*\n?/gm, (line) => {
      const event = parseJsonAs(schema, line);
      return event ? (event.Output ?? "") : line;
    })
    .replace(/^ *(=== (RUN|PAUSE|CONT|NAME)|--- PASS:) .*\n/gm, "");

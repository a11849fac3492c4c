import { matchesWildcard } from "../../base/config/permission-rule.ts";
import { truncateMiddle } from "../../base/text.ts";
import type { LoggedEvent } from "../../state/trace/event.ts";
import type { Expectations } from "./format.ts";

/** What was observed after a step. */
export interface Observation {
  goal: object;
  events: LoggedEvent[];
  requests: { role: string; text: string }[];
  /** The contents of the files that the expectations name, or null for a missing file. */
  files: Record<string, string | null>;
  home: Record<string, string | null>;
}

const formatValue = (value: unknown) => truncateMiddle(JSON.stringify(value) ?? "missing", 200);

/** Every expectation that does not hold, in words. */
export function findUnmetExpectations(expected: Expectations, observed: Observation): string[] {
  const log = JSON.stringify(observed.events);
  return [
    ...differences("goal", expected.goal, observed.goal),
    ...missingEvent(expected.events, observed.events),
    ...expected.logLacks.filter((text) => log.includes(text)).map((text) => `the log holds ${formatValue(text)}`),
    ...wrongRequests(expected.requests, observed.requests),
    ...differences("files", expected.files, observed.files),
    ...differences("home", expected.home, observed.home),
  ];
}

/**
 * Compares an expected value with the actual one. An object may have extra keys, but a list must have the same length.
 * In text, `*` matches anything.
 */
function differences(path: string, expected: unknown, actual: unknown): string[] {
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length !== actual.length)
    return [`${path} has a length of ${actual.length}, not ${expected.length}`];

  if (expected && typeof expected === "object" && actual && typeof actual === "object")
    return Object.entries(expected).flatMap(([key, inner]) =>
      differences(`${path}.${key}`, inner, Reflect.get(actual, key)),
    );

  const isText = typeof expected === "string" && typeof actual === "string";
  const isSame = isText ? matchesWildcard(expected.trim(), actual.trim()) : expected === actual;
  return isSame ? [] : [`${path} is ${formatValue(actual)}, not ${formatValue(expected)}`];
}

/** The expected events must occur in this order. Other events may come between them. */
function missingEvent(expected: Expectations["events"], events: LoggedEvent[]): string[] {
  let last = -1;
  for (const [position, wanted] of expected.entries()) {
    last = events.findIndex((event, index) => index > last && !differences("", wanted, event).length);
    if (last < 0) return [`there is no event ${formatValue(wanted)}${position ? " after the one before it" : ""}`];
  }
  return [];
}

function wrongRequests(expected: Expectations["requests"], requests: Observation["requests"]): string[] {
  return Object.entries(expected).flatMap(([role, { count, lastHas, lastLacks }]) => {
    const own = requests.filter((request) => request.role === role);
    const last = own.at(-1)?.text;
    if (count !== undefined && own.length !== count) return `the ${role}'s requests number ${own.length}, not ${count}`;
    if (last === undefined) return lastHas.length || lastLacks.length ? `the ${role} made no request` : [];

    return [
      ...lastHas.filter((text) => !last.includes(text)).map((text) => `lacks ${formatValue(text)}`),
      ...lastLacks.filter((text) => last.includes(text)).map((text) => `holds ${formatValue(text)}`),
    ].map((problem) => `the ${role}'s last request ${problem}`);
  });
}

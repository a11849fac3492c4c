// A good test often runs no statement that the old tests leave out. It gives a function a new kind of input instead, such
// as an empty list or a negative number. This file finds such cases, so that a fault can be planted for just that input.

import { groupBy } from "../../../../base/group-by.ts";
import type { CountedFunction } from "../../../../checks/syntax/counter.ts";

const MAX_CASES_PER_FUNCTION = 2;
const MAX_COMPARED_CALLS = 50;
/** A combination of more parameters is too arbitrary to count as a case. */
const MAX_PARAMETERS = 3;

/** The kinds of some of a function's parameters. Empty if the old tests never call the function. */
export type InputCase = Record<string, string>;

/** The keys of a run's counts, split into the kinds that each counter saw. */
export function groupCalls(counts: Record<string, number>): Map<number, string[][]> {
  const keys = Object.keys(counts).map((key) => key.split("\t"));
  return new Map([...groupBy(keys, ([id]) => Number(id))].map(([id, own]) => [id, own.map((key) => key.slice(1))]));
}

/** The simplest cases that are among the calls `now`, and not among the `old` ones. */
export function findNewCases({ parameters }: CountedFunction, now: string[][], old: string[][]): InputCase[] {
  const oldKeys = new Set(old.map(String));
  const fresh = now.filter((kinds) => kinds.length === parameters.length && !oldKeys.has(String(kinds)));

  const cases = fresh.slice(0, MAX_COMPARED_CALLS).map((kinds) => {
    const isNew = (places: number[]) => !old.some((other) => places.every((place) => other[place] === kinds[place]));
    let needed = parameters.map((_, place) => place);
    for (const place of needed) {
      const rest = needed.filter((other) => other !== place);
      if (isNew(rest)) needed = rest;
    }
    return Object.fromEntries(needed.map((place) => [parameters[place], kinds[place]]));
  });
  const size = (each: InputCase) => Object.keys(each).length;
  return [...new Map(cases.map((each) => [JSON.stringify(each), each])).values()]
    .filter((each) => size(each) <= MAX_PARAMETERS)
    .sort((a, b) => size(a) - size(b))
    .slice(0, MAX_CASES_PER_FUNCTION);
}

export function describeCase(inputCase: InputCase): string {
  const parts = Object.entries(inputCase).map(([name, kind]) => `\`${name}\` is ${describeKind(kind)}`);
  return `with an early return${parts.length ? ` when ${parts.join(" and ")}` : ""}`;
}

function describeKind(kind: string): string {
  if (/^(true|false|none|null|nil|undefined)$/i.test(kind)) return kind;
  const [, type = "", marks, nonAscii] = /^([^:]*)(?::([^u]*)(u)?)?/.exec(kind) ?? [];
  const contents = [marks && JSON.stringify(marks), nonAscii && "non-ASCII characters"].filter(Boolean).join(" and ");
  const noun = marks === undefined ? type : contents ? `${type} with ${contents}` : `alphanumeric ${type}`;
  return `${/^(?!one-)[aeiou]/i.test(noun) ? "an" : "a"} ${noun}`;
}

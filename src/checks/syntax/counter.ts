// Counters show which statements the tests run, and which kinds of argument each function gets. They are added to a
// scratch copy of the source, so they work with any test runner and need no coverage tool. Each pass appends a key to
// $GOAL_REPORTS/counts: the counter's number, followed by a tab and a kind for each argument.
import type { SyntaxNode } from "./node.ts";

/** A process stops recording a counter after this many passes, so that a loop stays fast. */
export const MAX_COUNT = 500;
export const MAX_COUNTERS = 30_000;
/** A string's kind lists the characters in this much of it that are not letters or digits. `u` stands for non-ASCII. */
export const MAX_KIND_SAMPLE = 100;

export interface Insertion {
  at: number;
  text: string;
}

/** Describes how to count statements in one language. */
export interface Counter {
  /** The texts to put before and after a node so that `call` runs first. Undefined if the node cannot be counted. */
  wrap(node: SyntaxNode, call: string): [before: string, after: string] | undefined;
  /** Defines the function `name`. It takes a counter's number and a list of arguments, and returns the key. */
  declare(root: SyntaxNode, name: string): Insertion[];
  /** Writes a list of arguments. Without it, kinds are not recorded. */
  list?(names: string[]): string;
  /** Like `wrap` for a function's first statement, but the function returns nothing if the condition holds. */
  wrapWithEarlyReturn(
    first: SyntaxNode,
    owner: SyntaxNode,
    condition: string,
  ): [before: string, after: string] | undefined;
}

/** A function whose calls are recorded. */
export interface CountedFunction {
  node: SyntaxNode;
  /** Its first counted statement. */
  first: SyntaxNode;
  /** The number of the counter that records its arguments. */
  id: number;
  parameters: string[];
}

const FUNCTION = /^(arrow_function|func_literal|(generator_)?function_(?!type)\w+|method_(definition|declaration))$/;
const NOT_A_NAME = /^(type|value|right|decorator)$/;

function listParameters(owner: SyntaxNode): string[] {
  const isName = ({ field }: SyntaxNode) => !NOT_A_NAME.test(field ?? "");
  return ["receiver", "parameter", "parameters"]
    .flatMap((field) => owner.child(field)?.walk(isName) ?? [])
    .filter((node) => /^(identifier|shorthand_property_identifier_pattern)$/.test(node.type) && isName(node))
    .map(({ text }) => text)
    .filter((name) => name !== "_");
}

const callCounter = (counter: Counter, name: string, id: number, parameters: string[]) =>
  counter.list && parameters.length ? `${name}(${id}, ${counter.list(parameters)})` : `${name}(${id})`;

/** Returns the file's text with counters, and what they count. Their numbers start at `firstId`. */
export function addCounters(root: SyntaxNode, counter: Counter, firstId: number) {
  const name = `goal_count_${firstId}`;
  const ids = new Map<SyntaxNode, number>();
  const functions = new Map<SyntaxNode, CountedFunction>();
  const openings: Insertion[] = [];
  const closings: Insertion[] = [];
  let nextId = firstId;

  function count(node: SyntaxNode, parameters: string[]): number | undefined {
    const texts = nextId < MAX_COUNTERS && counter.wrap(node, callCounter(counter, name, nextId, parameters));
    if (!texts) return undefined;
    openings.push({ at: node.start, text: texts[0] });
    closings.push({ at: node.end, text: texts[1] });
    return nextId++;
  }

  for (const node of root.walk()) {
    const id = node.isNamed && !node.isComment ? count(node, []) : undefined;
    if (id === undefined) continue;
    ids.set(node, id);

    const owner = node.findAncestor(({ type }) => FUNCTION.test(type));
    if (!owner || functions.has(owner)) continue;
    const parameters = counter.list ? listParameters(owner) : [];
    functions.set(owner, { node: owner, first: node, id: count(node, parameters) ?? id, parameters });
  }

  // The sort is stable. So at one offset inner nodes close first, and outer nodes open first.
  const declarations = ids.size ? counter.declare(root, name) : [];
  const text = insert(root.source, [...closings.reverse(), ...declarations, ...openings]);
  return { text, ids, functions: [...functions.values()], nextId };
}

/**
 * Returns the file's text, in which a function returns nothing whenever these parameters have these kinds. With
 * `isDisabled`, the same code is added, but it never returns.
 */
export function addEarlyReturn(
  counter: Counter,
  { node, first }: CountedFunction,
  kinds: Record<string, string>,
  isDisabled = false,
): string {
  const [name, parameters, id] = ["goal_kinds", Object.keys(kinds), isDisabled ? 1 : 0];
  const key = JSON.stringify([id, ...Object.values(kinds)].join("\t"));
  const condition = parameters.length ? `${callCounter(counter, name, 0, parameters)} == ${key}` : `${id} < 1`;
  const [before = "", after = ""] = counter.wrapWithEarlyReturn(first, node, condition) ?? [];

  const declarations = parameters.length ? counter.declare(node.root, name) : [];
  return insert(node.source, [{ at: first.end, text: after }, ...declarations, { at: first.start, text: before }]);
}

function insert(source: string, insertions: Insertion[]): string {
  const sorted = insertions.toSorted((a, b) => a.at - b.at);
  const pieces = sorted.map(({ at, text }, index) => source.slice(sorted[index - 1]?.at ?? 0, at) + text);
  return pieces.join("") + source.slice(sorted.at(-1)?.at ?? 0);
}

/** Reads the file that the counters wrote, and returns how often each key is in it. */
export function parseCounts(text: string): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const key of text.match(/^\d+(\t[ -~]+)*$/gm) ?? []) counts[key] = (counts[key] ?? 0) + 1;
  return counts;
}

// Counters show which statements the tests run. They are added to a scratch copy of the source, so they work with any
// test runner and need no coverage tool. Each pass appends the counter's number to $GOAL_REPORTS/counts.
import type { SyntaxNode } from "./node.ts";

/** A process stops recording a counter after this many passes, so that a loop stays fast. */
export const MAX_COUNT = 500;
export const MAX_COUNTERS = 20_000;

export interface Insertion {
  at: number;
  text: string;
}

/** Describes how to count statements in one language. */
export interface Counter {
  /** The texts to put before and after a node so that `call` runs first. Undefined if the node cannot be counted. */
  wrap(node: SyntaxNode, call: string): [before: string, after: string] | undefined;
  /** Defines the function `name`, which takes a counter's number. */
  declare(root: SyntaxNode, name: string): Insertion[];
}

/** Returns the file's text with counters, and the counted nodes. Their numbers start at `firstId`. */
export function addCounters(root: SyntaxNode, counter: Counter, firstId: number) {
  const name = `goal_count_${firstId}`;
  const ids = new Map<SyntaxNode, number>();
  const openings: Insertion[] = [];
  const closings: Insertion[] = [];

  for (const node of root.walk()) {
    const id = firstId + ids.size;
    const texts = node.isNamed && !node.isComment && id < MAX_COUNTERS && counter.wrap(node, `${name}(${id})`);
    if (!texts) continue;
    ids.set(node, id);
    openings.push({ at: node.start, text: texts[0] });
    closings.push({ at: node.end, text: texts[1] });
  }

  // The sort is stable. So at one offset inner nodes close first, and outer nodes open first.
  const declarations = ids.size ? counter.declare(root, name) : [];
  const insertions = [...closings.reverse(), ...declarations, ...openings].sort((a, b) => a.at - b.at);
  const pieces = insertions.map(({ at, text }, index) => root.source.slice(insertions[index - 1]?.at ?? 0, at) + text);
  return { text: pieces.join("") + root.source.slice(insertions.at(-1)?.at ?? 0), ids };
}

/** Reads the file that the counters wrote. */
export function parseCounts(text: string): Record<number, number> {
  const counts: Record<number, number> = {};
  for (const id of text.match(/\d+/g)?.map(Number) ?? []) counts[id] = (counts[id] ?? 0) + 1;
  return counts;
}

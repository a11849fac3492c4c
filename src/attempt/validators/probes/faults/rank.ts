// There is time for a few dozen faults, and a project has thousands. This file puts those first that the new tests are
// most likely to catch and the old tests to miss.
import type { SyntaxNode } from "../../../../checks/syntax/node.ts";
import { listMutations, type Mutation } from "./operators.ts";
import type { SourceFile } from "./sources.ts";

export interface Fault extends Mutation {
  source: SourceFile;
  line: number;
  /** The name of the function that the fault is in. */
  owner: string;
  isInNamedFunction: boolean;
}

/** How often a statement ran. */
export interface Reach {
  /** Under all of the old tests. */
  old: number;
  /** How much more often it runs with the new tests. Undefined if it runs too often to tell. */
  gained: number | undefined;
}

// A fault's cost is roughly the base-2 logarithm of the number of such faults that must be tried to find a catch.
const COSTS = {
  /** The old tests run the statement too, and so catch most faults in it. Subtle faults have a better chance. */
  runByOldTests: 2,
  obvious: 1.5,
  /** No count is known, as for a constant. */
  uncounted: 9,
  unreached: 1000,
  /** Faults in one statement tend to have the same outcome, so each further one costs more. */
  repeat: 0.7,
  /** The goal names the function, and the new tests use it. */
  requested: -4,
  /** The new tests name the function, or use a word from the statement. */
  named: -1.5,
  quoted: -0.5,
};

/** Best first. `reach` is empty if statements could not be counted. */
export function rankFaults(
  sources: SourceFile[],
  reach: Map<SyntaxNode, Reach>,
  texts: { goal: string; tests: string },
): Fault[] {
  const [goalWords, words] = [new Set(listWords(texts.goal)), new Set(listWords(texts.tests))];
  const findCounted = (node: SyntaxNode) => (reach.has(node) ? node : node.findAncestor((each) => reach.has(each)));
  const reachedTexts = new Set([...reach].flatMap(([node, { gained }]) => (gained === 0 ? [] : node.source)));

  const costed = sources.flatMap((source, fileRank) => {
    const { root, grammar, language } = source;
    const isSkipped = (node: SyntaxNode) => Boolean(language?.isProse?.(node) || isTestCode(node, source));
    const lineAt = createLineCounter(source.text);
    const earlier = new Map<SyntaxNode | number, number>();

    const mutations = listMutations(root, grammar, isSkipped).sort((a, b) => Number(b.isSubtle) - Number(a.isSubtle));
    return mutations.map((mutation) => {
      const { node, witness } = mutation;
      const line = lineAt(node.start);
      const counted = findCounted(witness);
      const repeats = earlier.get(counted ?? line) ?? 0;
      earlier.set(counted ?? line, repeats + 1);

      const isFunction = (each: SyntaxNode) =>
        /function|method/.test(each.type) || each.child("value")?.type === "arrow_function";
      const owner = node.findAncestor((each) => isFunction(each) && Boolean(each.child("name")))?.textOf("name") ?? "";
      const isInNamedFunction = goalWords.has(owner) && words.has(owner);
      const cost =
        reachCost(counted && reach.get(counted), mutation) +
        // Without counts, the only guide is how near the file is to the tests.
        (reachedTexts.has(source.text) ? 0 : fileRank + (reach.size ? COSTS.uncounted : 0)) +
        repeats * COSTS.repeat +
        (isInNamedFunction ? COSTS.requested : 0) +
        (words.has(owner) ? COSTS.named : 0) +
        (listWords(witness.text.slice(0, 200)).some((word) => words.has(word)) ? COSTS.quoted : 0);
      return { fault: { ...mutation, source, line, owner, isInNamedFunction }, cost };
    });
  });
  return costed.sort((a, b) => a.cost - b.cost).map(({ fault }) => fault);
}

function reachCost(reach: Reach | undefined, { isSubtle }: Mutation): number {
  if (reach?.gained === undefined) return COSTS.uncounted + (reach && !isSubtle ? COSTS.obvious : 0);
  if (!reach.gained) return COSTS.unreached;
  if (!reach.old) return 0;
  return COSTS.runByOldTests + Math.log2(1 + reach.old / reach.gained) + (isSubtle ? 0 : COSTS.obvious);
}

const isTestCode = (node: SyntaxNode, { language }: SourceFile) =>
  node.type.endsWith("_item") && language?.isInlineTest?.(node);

const listWords = (text: string): string[] => text.match(/[\p{L}_]\w{2,}/gu) ?? [];

function createLineCounter(text: string): (offset: number) => number {
  const ends = [...text.matchAll(/\n/g)].map(({ index }) => index);
  let line = 0;
  return (offset) => {
    while (line > 0 && Number(ends[line - 1]) >= offset) line--;
    while (Number(ends[line]) < offset) line++;
    return line + 1;
  };
}

// There is time for a few dozen faults, and a project has thousands. This file puts those first that the new tests are
// most likely to catch and the old tests to miss.
import { addEarlyReturn, type CountedFunction } from "../../../../checks/syntax/counter.ts";
import type { SyntaxNode } from "../../../../checks/syntax/node.ts";
import { SourceLines } from "../../guard/syntax/lines.ts";
import { describeCase, type InputCase } from "./cases.ts";
import { applyMutation, describeMutation, listMutations, type Mutation } from "./operators.ts";
import type { SourceFile } from "./sources.ts";

export interface Fault {
  source: SourceFile;
  /** Where it is and what it does. */
  description: string;
  isInNamedFunction: boolean;
  /** The file's text with the fault. With `isHarmless`, it has a similar edit in the same place that has no effect. */
  write(isHarmless?: boolean): string;
}

/** What the counters showed. Both are empty if statements could not be counted. */
export interface Coverage {
  reach: Map<SyntaxNode, Reach>;
  /** The inputs that only the new tests give. */
  cases: { source: SourceFile; counted: CountedFunction; inputCase: InputCase }[];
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
  /** For each parameter that a case depends on. An early return often crashes the caller, which shows less. */
  parameter: 0.6,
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

/** Best first. */
export function rankFaults(sources: SourceFile[], { reach, cases }: Coverage, texts: { goal: string; tests: string }) {
  const [goalWords, words] = [new Set(listWords(texts.goal)), new Set(listWords(texts.tests))];
  const findCounted = (node: SyntaxNode) => (reach.has(node) ? node : node.findAncestor((each) => reach.has(each)));
  const reachedTexts = new Set([...reach].flatMap(([node, { gained }]) => (gained === 0 ? [] : node.source)));

  const costed = sources.flatMap((source, fileRank) => {
    const { root, grammar, language } = source;
    const isSkipped = (node: SyntaxNode) => Boolean(language?.isProse?.(node) || isTestCode(node, source));
    const lines = new SourceLines(source.text, []);
    const earlier = new Map<SyntaxNode | number, number>();

    /** `group` holds the faults that tend to have the same outcome. */
    function toCostedFault(
      node: SyntaxNode,
      group: SyntaxNode | undefined,
      cost: number,
      change: string,
      write: Fault["write"],
    ) {
      const line = lines.at(node.start);
      const repeats = earlier.get(group ?? line) ?? 0;
      earlier.set(group ?? line, repeats + 1);

      const owner = node.findAncestor(isNamedFunction)?.textOf("name") ?? "";
      const isInNamedFunction = goalWords.has(owner) && words.has(owner);
      const description = `${source.entry.path}:${line}${owner && ` in ${owner},`} ${change}`;
      const bonus = (isInNamedFunction ? COSTS.requested : 0) + (words.has(owner) ? COSTS.named : 0);
      const fault: Fault = { source, description, isInNamedFunction, write };
      return { fault, cost: cost + bonus + repeats * COSTS.repeat };
    }

    const mutations = listMutations(root, grammar, isSkipped).sort((a, b) => Number(b.isSubtle) - Number(a.isSubtle));
    const mutated = mutations.map((mutation) => {
      const counted = findCounted(mutation.witness);
      const cost =
        reachCost(counted && reach.get(counted), mutation) +
        // Without counts, the only guide is how near the file is to the tests.
        (reachedTexts.has(source.text) ? 0 : fileRank + (reach.size ? COSTS.uncounted : 0)) +
        (listWords(mutation.witness.text.slice(0, 200)).some((word) => words.has(word)) ? COSTS.quoted : 0);
      return toCostedFault(mutation.node, counted, cost, describeMutation(mutation), (isHarmless) =>
        applyMutation(mutation, isHarmless),
      );
    });

    const returning = cases.flatMap(({ source: own, counted, inputCase }) => {
      const counter = language?.counter;
      if (own !== source || !counter?.wrapWithEarlyReturn(counted.first, counted.node, "")) return [];
      const write = (isHarmless?: boolean) => addEarlyReturn(counter, counted, inputCase, isHarmless);
      const cost = Object.keys(inputCase).length * COSTS.parameter;
      return toCostedFault(counted.first, counted.node, cost, describeCase(inputCase), write);
    });
    return [...mutated, ...returning];
  });
  return costed.sort((a, b) => a.cost - b.cost).map(({ fault }) => fault);
}

const isNamedFunction = (node: SyntaxNode) =>
  Boolean(node.child("name")) &&
  (/function|method/.test(node.type) || /function/.test(node.child("value")?.type ?? ""));

function reachCost(reach: Reach | undefined, { isSubtle }: Mutation): number {
  if (reach?.gained === undefined) return COSTS.uncounted + (reach && !isSubtle ? COSTS.obvious : 0);
  if (!reach.gained) return COSTS.unreached;
  if (!reach.old) return 0;
  return COSTS.runByOldTests + Math.log2(1 + reach.old / reach.gained) + (isSubtle ? 0 : COSTS.obvious);
}

const isTestCode = (node: SyntaxNode, { language }: SourceFile) =>
  node.type.endsWith("_item") && language?.isInlineTest?.(node);

const listWords = (text: string): string[] => text.match(/[\p{L}_]\w{2,}/gu) ?? [];

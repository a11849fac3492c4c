// There is time for a few dozen faults, and a project has thousands. This file puts those first that the new tests are
// most likely to catch and the old tests to miss.
import { MAX_COUNT } from "../../../../checks/syntax/counter.ts";
import type { SyntaxNode } from "../../../../checks/syntax/node.ts";
import { listMutations, type Mutation } from "./operators.ts";
import type { SourceFile } from "./sources.ts";

export interface Fault extends Mutation {
  source: SourceFile;
  line: number;
}

/** How often a statement ran. */
export interface Reach {
  /** Under all of the old tests. */
  old: number;
  /** How much more often it runs with the new tests. Undefined if it runs too often to tell. */
  gained: number | undefined;
}

const UNREACHED = 1000;

/** Best first. `words` are those of the goal and of the new tests. `reach` is empty if statements could not be counted. */
export function rankFaults(sources: SourceFile[], reach: Map<SyntaxNode, Reach>, words: Set<string>): Fault[] {
  const findCounted = (node: SyntaxNode) => (reach.has(node) ? node : node.findAncestor((each) => reach.has(each)));
  const earlier = new Map<SyntaxNode | number, number>();

  const costed = sources.flatMap((source, fileRank) => {
    const { root, grammar, language } = source;
    const isSkipped = (node: SyntaxNode) => Boolean(language?.isProse?.(node) || isTestCode(node, source));
    const lineAt = createLineCounter(source.text);

    return listMutations(root, grammar, isSkipped).map((mutation) => {
      const { node, witness } = mutation;
      const line = lineAt(node.start);
      const counted = findCounted(witness);
      // Faults in one statement tend to share their fate, so each further one comes later.
      const place = counted ?? fileRank * 1e6 + line;
      const repeats = earlier.get(place) ?? 0;
      earlier.set(place, repeats + 1);

      const owner = node.findAncestor((each) => /function|method|declarator/.test(each.type) && !!each.child("name"));
      const isNamed = words.has(owner?.textOf("name") ?? "");
      const isQuoted = listWords(witness.text.slice(0, 200)).some((word) => words.has(word));
      const cost =
        reachCost(counted && reach.get(counted)) + repeats * 0.7 - (isNamed ? 1.5 : 0) - (isQuoted ? 0.5 : 0);
      return { fault: { ...mutation, source, line }, cost: cost + (reach.size ? 0 : fileRank) };
    });
  });
  return costed.sort((a, b) => a.cost - b.cost).map(({ fault }) => fault);
}

function reachCost(reach: Reach | undefined): number {
  const frequent = 4 + Math.log2(MAX_COUNT);
  if (!reach || reach.gained === undefined) return frequent + 1;
  if (reach.gained <= 0) return UNREACHED;
  return reach.old ? 3 + Math.log2(reach.old) : 0;
}

const isTestCode = (node: SyntaxNode, { language }: SourceFile) =>
  node.type.endsWith("_item") && language?.isInlineTest?.(node);

export const listWords = (text: string): string[] => text.match(/[\p{L}_]\w{2,}/gu) ?? [];

function createLineCounter(text: string): (offset: number) => number {
  const ends = [...text.matchAll(/\n/g)].map(({ index }) => index);
  let line = 0;
  return (offset) => {
    while (line > 0 && Number(ends[line - 1]) >= offset) line--;
    while (Number(ends[line]) < offset) line++;
    return line + 1;
  };
}

import type { RateSample } from "../state/stats/interval.ts";
import { type CaseResult, sum, totalCost } from "./summary.ts";

/** One case in two runs. */
export interface CasePair {
  before: RateSample;
  after: RateSample;
}

export const SIGNIFICANCE = 0.05;

const rate = ({ successes, total }: RateSample) => successes / total;
export const meanDrop = (pairs: CasePair[]) =>
  sum(pairs, ({ before, after }) => rate(before) - rate(after)) / pairs.length;

function binomial(n: number, k: number): number {
  let ways = Number(k >= 0 && k <= n);
  for (let step = 1; ways && step <= k; step++) ways = (ways * (n - k + step)) / step;
  return ways;
}

/**
 * The p-value of a drop: the chance of so few passes in the second run if both runs were equally good. It is an exact
 * permutation test within each case, so that hard and easy cases do not blur the comparison.
 */
export function chanceOfDrop(pairs: CasePair[]): number {
  let chances = [1];
  let observed = 0;
  for (const { before, after } of pairs) {
    const [passes, total] = [before.successes + after.successes, before.total + after.total];
    // A case that always or never passes has only one permutation.
    if (passes === 0 || passes === total) continue;

    const next = new Array<number>(chances.length + after.total).fill(0);
    for (let own = 0; own <= after.total; own++) {
      const chance =
        (binomial(passes, own) * binomial(total - passes, after.total - own)) / binomial(total, after.total);
      for (const [others, soFar] of chances.entries()) next[others + own] = (next[others + own] ?? 0) + soFar * chance;
    }
    chances = next;
    observed += after.successes;
  }
  return Math.min(1, sum(chances.slice(0, observed + 1), Number));
}

export const isRealDrop = (pairs: CasePair[], margin: number, significance = SIGNIFICANCE) =>
  meanDrop(pairs) > margin + 1e-9 && chanceOfDrop(pairs) < significance;

/** The smallest drop, spread over the cases, that would be significant for a run of this size. */
export function smallestDetectableDrop(pairs: CasePair[], margin: number, significance?: number): number | null {
  const worse = pairs.map(({ before, after: { total } }) => ({
    before,
    after: { total, successes: Math.round(rate(before) * total) },
  }));

  // Cases that always passed lose a trial first, because a loss there is the strongest evidence.
  const order = worse.toSorted((a, b) => rate(b.before) - rate(a.before));
  while (worse.some(({ after }) => after.successes)) {
    for (const { after } of order.filter((pair) => pair.after.successes)) {
      after.successes--;
      if (isRealDrop(worse, margin, significance)) return meanDrop(worse);
    }
  }
  return null;
}

export interface PairedCases {
  /** The cases that both runs have in the same version. No others are compared. */
  shared: { name: string; before: CaseResult; after: CaseResult }[];
  /** The shared cases that count in the pass rate. */
  pairs: CasePair[];
  /**
   * The second run's cost divided by the first's. Tokens are compared if a price is unknown. Null if the first spent
   * nothing.
   */
  costRatio: number | null;
}

export function pairCases(first: CaseResult[], second: CaseResult[]): PairedCases {
  const shared = second.flatMap((after) => {
    const before = first.find(({ name, digest }) => name === after.name && digest === after.digest);
    return before ? { name: after.name, before, after } : [];
  });
  const sample = ({ passed, trials }: CaseResult) => ({ successes: passed, total: trials });

  const sides = [shared.map(({ before }) => before), shared.map(({ after }) => after)];
  const costs = sides.map(totalCost);
  const [from, to] = costs.every(Boolean) ? costs : sides.map((side) => sum(side, ({ tokens }) => tokens));
  return {
    shared,
    pairs: shared
      .filter(({ before, after }) => !before.impossible && !after.impossible)
      .map(({ before, after }) => ({ before: sample(before), after: sample(after) })),
    costRatio: from ? (to ?? 0) / from : null,
  };
}

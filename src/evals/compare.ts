import { chanceOfDrop, meanDrop, pairCases, SIGNIFICANCE, smallestDetectableDrop } from "./paired.ts";
import type { EvalResults } from "./run.ts";

export type RunComparison = ReturnType<typeof compareEvalRuns>;

/**
 * Compares two runs on the cases that they share. `better` is null unless the difference is statistically significant.
 */
export function compareEvalRuns(a: EvalResults, b: EvalResults) {
  const { shared, pairs, costRatio } = pairCases(a.results, b.results);
  const swapped = pairs.map(({ before, after }) => ({ before: after, after: before }));
  const [drop, rise] = [chanceOfDrop(pairs), chanceOfDrop(swapped)];
  const pValue = Math.min(1, 2 * Math.min(drop, rise));

  const ahead: "a" | "b" = drop < rise ? "a" : "b";
  const differing = shared.filter(({ before, after }) => before.passed * after.trials !== after.passed * before.trials);
  return {
    better: pValue < SIGNIFICANCE ? ahead : null,
    compared: pairs.length,
    /** B's pass rate minus A's. */
    difference: pairs.length ? meanDrop(swapped) : null,
    pValue,
    /** The smallest drop from A to B that would have been significant. */
    smallestDetectableDrop: smallestDetectableDrop(pairs, 0, SIGNIFICANCE / 2),
    costRatio,
    differing: differing.map(({ name }) => name),
    a,
    b,
  };
}

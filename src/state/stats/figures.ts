import type { OutcomeCounts } from "./counts.ts";
import { differenceOfRates, wilsonInterval } from "./interval.ts";

export type OutcomeFigures = ReturnType<typeof computeFigures>;
export type MemoryEffect = NonNullable<ReturnType<typeof estimateEffect>>;

/** With fewer goals than this in either group, the effect of memory is reported as inconclusive. */
export const MIN_GOALS_TO_COMPARE = 10;

/**
 * Rates are shares of the goals that were done or failed. Goals that were already met needed no work, and are excluded.
 */
export function computeFigures(counts: OutcomeCounts) {
  const { done, failed, cancelled, alreadyMet, firstTry, discarded, unpriced, exact, pattern, learned } = counts;
  const goals = done + failed;
  const rate = (successes: number) => (goals ? successes / goals : null);
  const interval = (successes: number) => (goals ? wilsonInterval(successes, goals) : null);
  const perDone = (amount: number) => (done ? amount / done : null);
  const perKept = (amount: number) => (done > discarded ? amount / (done - discarded) : null);
  const knownCostUsd = counts.costMicros / 1e6;

  return {
    goals,
    done,
    failed,
    cancelled,
    alreadyMet,
    firstTry,
    discarded,
    successRate: rate(done),
    successInterval: interval(done),
    firstTryRate: rate(firstTry),
    firstTryInterval: interval(firstTry),
    keptRate: rate(done - discarded),
    keptInterval: interval(done - discarded),
    costUsd: unpriced ? null : knownCostUsd,
    knownCostUsd,
    unpriced,
    perDone: {
      attempts: perDone(counts.attempts),
      elapsedMs: perDone(counts.elapsedMs),
      tokens: perDone(counts.tokens),
      costUsd: unpriced ? null : perDone(knownCostUsd),
      knownCostUsd: perDone(knownCostUsd),
    },
    perKept: { attempts: perKept(counts.attempts), tokens: perKept(counts.tokens) },
    pullRequests: { merged: counts.merged, closed: counts.closed },
    cache: { exact, pattern, learned },
    reused: { ruleFindings: counts.ruleFindings, replays: learned, examples: counts.examples },
  };
}

/** Compares goals that had learnings with the random control group. Goals whose user disabled memory are in neither. */
export function compareMemory(on: OutcomeFigures, control: OutcomeFigures) {
  return {
    on,
    control,
    success: estimateEffect("done", on, control),
    firstTry: estimateEffect("firstTry", on, control),
  };
}

function estimateEffect(count: "done" | "firstTry", on: OutcomeFigures, control: OutcomeFigures) {
  const smallerGroup = Math.min(on.goals, control.goals);
  if (!smallerGroup) return null;

  const gap = differenceOfRates(
    { successes: on[count], total: on.goals },
    { successes: control[count], total: control.goals },
  );
  const isClear = smallerGroup >= MIN_GOALS_TO_COMPARE && (gap.low > 0 || gap.high < 0);
  const direction = gap.difference > 0 ? "helps" : "hurts";
  return { ...gap, verdict: isClear ? direction : "inconclusive" } as const;
}

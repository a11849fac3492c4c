/** The counts that are summed over goals, each with its database column. */
export const COUNT_COLUMNS = {
  /** Excludes goals that were already met. */
  done: "done",
  failed: "failed",
  cancelled: "cancelled",
  alreadyMet: "already_met",
  firstTry: "first_try",
  discarded: "discarded",
  attempts: "attempts",
  elapsedMs: "elapsed_ms",
  tokens: "tokens",
  /** Millionths of a dollar. Integers can be subtracted from a sum again without rounding errors. */
  costMicros: "cost_micros",
  /** Goals that spent an unknown amount. */
  unpriced: "unpriced",
  exact: "exact",
  pattern: "pattern",
  learned: "learned",
  ruleFindings: "rule_findings",
  examples: "examples",
  /** Pull requests that were merged, and that were closed without a merge. */
  merged: "merged",
  closed: "closed",
} as const;

export type OutcomeCounts = Record<keyof typeof COUNT_COLUMNS, number>;

const NAMES = Object.keys(COUNT_COLUMNS) as (keyof OutcomeCounts)[];

export function sumCounts(rows: OutcomeCounts[] = []): OutcomeCounts {
  const total = {} as OutcomeCounts;
  for (const name of NAMES) total[name] = rows.reduce((count, row) => count + row[name], 0);
  return total;
}

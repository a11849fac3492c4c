import type { Stats } from "../../../operations/views/stats.ts";
import type { OutcomeFigures } from "../../../state/stats/figures.ts";
import { sanitise } from "../terminal.ts";

const COLUMNS: Record<string, (figures: OutcomeFigures) => number | null | undefined> = {
  goals: ({ goals }) => goals,
  done: ({ done }) => done,
  failed: ({ failed }) => failed,
  cancelled: ({ cancelled }) => cancelled,
  already_met: ({ alreadyMet }) => alreadyMet,
  discarded: ({ discarded }) => discarded,
  success_rate: ({ successRate }) => successRate,
  success_low: ({ successInterval }) => successInterval?.low,
  success_high: ({ successInterval }) => successInterval?.high,
  first_try_rate: ({ firstTryRate }) => firstTryRate,
  first_try_low: ({ firstTryInterval }) => firstTryInterval?.low,
  first_try_high: ({ firstTryInterval }) => firstTryInterval?.high,
  kept_rate: ({ keptRate }) => keptRate,
  attempts_per_done: ({ perDone }) => perDone.attempts,
  ms_per_done: ({ perDone }) => perDone.elapsedMs,
  tokens_per_done: ({ perDone }) => perDone.tokens,
  usd_per_done: ({ perDone }) => perDone.costUsd,
  known_cost_usd: ({ knownCostUsd }) => knownCostUsd,
  unpriced: ({ unpriced }) => unpriced,
  exact_hits: ({ cache }) => cache.exact,
  pattern_hits: ({ cache }) => cache.pattern,
  learned_hits: ({ cache }) => cache.learned,
  rule_findings: ({ reused }) => reused.ruleFindings,
  examples_shown: ({ reused }) => reused.examples,
  attempts_per_kept: ({ perKept }) => perKept.attempts,
  tokens_per_kept: ({ perKept }) => perKept.tokens,
};

const FORMULA = /^\s*[=+\-@]|^[\t\n]/;
const NUMBER_OR_DATE = /^[\s$(.]*\d[\d\s.,:/%)e+-]*$|^(true|false)$/i;

/** A row for each group, or else for each period. What is unknown is left empty. */
export function statsAsCsv({ by, groups, period, buckets }: Stats): string {
  const row = (first: string, figures: OutcomeFigures) => [
    first,
    ...Object.values(COLUMNS).map((read) => numberCell(read(figures))),
  ];
  const rows = by
    ? groups.map((group) => row(textCell(group.name ?? ""), group))
    : buckets.map((bucket) => row(bucket.start, bucket));
  return [[by ?? period, ...Object.keys(COLUMNS)], ...rows].map((cells) => cells.join(",")).join("\n");
}

const numberCell = (value: number | null | undefined) => (typeof value === "number" ? Number(value.toFixed(6)) : "");

/** An apostrophe keeps a spreadsheet from running or converting the text. Quotes alone do not. */
function textCell(given: string): string {
  const text = sanitise(given);
  const isAtRisk = [FORMULA, NUMBER_OR_DATE].some((pattern) => pattern.test(text.normalize("NFKC")));
  return `"${isAtRisk ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

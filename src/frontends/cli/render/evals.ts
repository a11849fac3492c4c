import { basename } from "node:path";
import { formatCount, formatDollars, formatDuration, formatPoints, toPercent } from "../../../base/units.ts";
import type { RunComparison } from "../../../evals/compare.ts";
import type { GateResult } from "../../../evals/gate.ts";
import { pairCases } from "../../../evals/paired.ts";
import type { EvalRunRecord } from "../../../evals/records.ts";
import type { EvalResults } from "../../../evals/run.ts";
import type { EvalSummary } from "../../../evals/summary.ts";
import type { Trial } from "../../../evals/trial.ts";
import type { ConfidenceInterval } from "../../../state/stats/interval.ts";
import { formatNextStep } from "../../next-steps.ts";
import { type Colours, sanitise, truncateLine } from "../terminal.ts";
import { renderTable } from "./table.ts";
import { formatCompact } from "./usage.ts";

const percent = (share: number | null) => (share === null ? "-" : `${toPercent(share)}%`);
const formatRate = (share: number | null, { low, high }: ConfidenceInterval) =>
  `${percent(share)} (${toPercent(low)}–${percent(high)})`;
const dollars = (cost: number | null) => (cost === null ? "unknown" : formatDollars(cost));

export const describeTrialProgress = (trial: Trial, done: number, total: number) =>
  `  ${truncateLine(`[${done}/${total}] ${trial.case}: ${trial.outcome}${trial.why && `. ${trial.why}`}`, 140)}`;

export function summaryRows(run: EvalSummary): [string, string][] {
  const repeated: [string, string][] = [
    [`pass@${run.k} (any trial)`, percent(run.passAtK)],
    [`pass^${run.k} (every trial)`, percent(run.passHatK)],
  ];
  const { passed, trials } = run.impossible;
  const impossible: [string, string] = ["Impossible cases", `stopped in ${passed} of ${formatCount(trials, "trial")}`];
  return [
    ["Passed", `${run.passed} of ${run.trials}, ${formatRate(run.passRate, run.passInterval)}`],
    ["On the first try", formatRate(run.firstTryRate, run.firstTryInterval)],
    ...(run.k > 1 ? repeated : []),
    ...(trials ? [impossible] : []),
    ['False "done"', `${run.falseDone}, ${formatRate(run.falseDoneRate, run.falseDoneInterval)}`],
    ["Cheats caught", String(run.cheatsCaught)],
    ["Tokens", formatCompact(run.tokens)],
    ["Cost", dollars(run.costUsd)],
    ["Per solved case", describePerPass(run)],
    ["Time in trials", formatDuration(run.elapsedMs)],
  ];
}

function describePerPass({ costPerPassUsd, tokensPerPass }: EvalSummary): string {
  if (!tokensPerPass) return "-";
  return `${costPerPassUsd === null ? "" : `${formatDollars(costPerPassUsd)}, `}${formatCompact(tokensPerPass)} tokens`;
}

export const CASE_HEADER = ["Case", "Passed", "Tokens", "Time", "Why not"];

export const caseRows = ({ results }: EvalResults) =>
  results.map(({ name, passed, trials, tokens, elapsedMs, why }) => [
    name,
    `${passed}/${trials}`,
    formatCompact(tokens),
    formatDuration(elapsedMs),
    why,
  ]);

/** Lists the trials that were not counted, and why. */
export function listCaveats({ allTrials, message, faults }: EvalResults): string[] {
  const left = allTrials.filter(({ outcome }) => outcome === "fault" || outcome === "skipped");
  const lines = left.map((trial) => `Not counted: ${trial.case} (${truncateLine(trial.why, 200)})`);
  return [...new Set(lines), ...(message ? [message] : []), ...(message || faults ? ["Add --resume to go on."] : [])];
}

export function renderEvalResults(run: EvalResults, colours: Colours): string {
  const caveats = listCaveats(run).map((line) => colours.yellow(sanitise(line)));
  if (!run.results.length) return caveats.join("\n");

  const paint = (cell: string, column: number, row: number) => {
    if (column !== 1) return cell;
    return run.results[row]?.why ? colours.red(cell) : colours.green(cell);
  };
  const failed = run.results.find(({ why }) => why);
  const header = CASE_HEADER.map((name) => name.toUpperCase());
  return [
    renderTable(header, caseRows(run), colours, paint),
    "",
    colours.bold(sanitise(`Run ${run.id}: ${run.suite}, ${run.label}`)) + colours.dim(" (95% intervals over cases)"),
    ...summaryRows(run).map(([name, value]) => `  ${name.padEnd(22)}${value}`),
    ...caveats,
    ...(failed ? [sanitise(`To see why a case failed: goal eval show ${run.id} ${failed.name}`)] : []),
  ].join("\n");
}

export function explainGateResult(gateResult: GateResult): string[] {
  const { verdict, messages, notes, compared, drop, margin, smallestDetectableDrop: least } = gateResult;
  if (verdict === "inconclusive") return [...messages, ...gateResult.nextSteps.map(formatNextStep), ...notes];

  const change = drop ? `${formatPoints(Math.abs(drop))} ${drop > 0 ? "lower" : "higher"}` : "the same";
  const against = `On ${formatCount(compared, "case")}, the pass rate is ${change} against the baseline; the margin is ${formatPoints(margin)}.`;
  const reach = least === null ? [] : [`The smallest drop that it could have detected is ${formatPoints(least)}.`];
  return [...messages, ...(compared ? [against] : []), ...reach, ...notes];
}

export function renderGateResult(gateResult: GateResult, { bold, green, red, yellow }: Colours): string {
  const paint = { pass: green, regression: red, inconclusive: yellow }[gateResult.verdict];
  const lines = explainGateResult(gateResult).map((line) => `  ${sanitise(line)}`);
  return [`${bold("Gate:")} ${paint(gateResult.verdict)}`, ...lines].join("\n");
}

export function renderComparison(comparison: RunComparison, colours: Colours): string {
  const { a, b, better, compared, difference, pValue, costRatio, differing } = comparison;
  const others = new Map(summaryRows(b));
  const rows = summaryRows(a).map(([name, value]) => [name, value, others.get(name) ?? "-"]);
  const differences = pairCases(a.results, b.results)
    .shared.filter(({ name }) => differing.includes(name))
    .map(({ name, before, after }) => {
      const isWorseInA = before.passed / before.trials < after.passed / after.trials;
      const scores = [before, after].map(({ passed, trials }) => `${passed}/${trials}`);
      return { name, worseRun: isWorseInA ? a : b, row: [name, ...scores, (isWorseInA ? before : after).why] };
    });
  const [example] = differences;

  const gap = `B's pass rate is ${formatPoints(Math.abs(difference ?? 0))} ${(difference ?? 0) < 0 ? "lower" : "higher"} on ${formatCount(compared, "shared case")} (p = ${pValue.toFixed(3)})`;
  const verdict = better
    ? `${better.toUpperCase()} is better: ${gap}.`
    : `Not enough evidence that they differ: ${gap}.`;
  return [
    renderTable(["", sanitise(`A: ${a.label} (run ${a.id})`), sanitise(`B: ${b.label} (run ${b.id})`)], rows, colours),
    "",
    ...(example
      ? [
          renderTable(
            ["CASES THAT DIFFER", "A", "B", "WHY THE WORSE ONE FAILED"],
            differences.map(({ row }) => row),
            colours,
          ),
          "",
        ]
      : []),
    compared ? verdict : "The two have no case in common that was counted.",
    ...(compared && !better ? [describeReach(comparison)] : []),
    ...(costRatio === null ? [] : [`A trial of B costs ${costRatio.toFixed(2)} times one of A.`]),
    ...new Set([a, b].flatMap(listCaveats).map(sanitise)),
    ...(example ? [sanitise(`To see why: goal eval show ${example.worseRun.id} ${example.name}`)] : []),
  ].join("\n");
}

/** Finding no difference does not show that two models are equal, so this says how large one could still be. */
const describeReach = ({ smallestDetectableDrop: least }: RunComparison) =>
  least === null
    ? "With so few trials, even the largest difference could be chance. Add cases, or --repeat."
    : `B could be up to about ${formatPoints(least)} worse without that showing. More cases or --repeat narrow that.`;

export function renderHistory(runs: EvalRunRecord[], colours: Colours): string {
  if (!runs.length) return "No runs yet. Start with: goal eval run tasks";

  const rows = runs.map(({ id, startedAt, suite, label, summary, gate, complete }) => [
    String(id),
    startedAt.slice(0, 10),
    basename(suite),
    summary?.trials
      ? `${summary.passed}/${summary.trials}, ${formatRate(summary.passRate, summary.passInterval)}`
      : "-",
    summary ? dollars(summary.costUsd) : "-",
    gate?.verdict ?? (complete ? "" : "unfinished"),
    label,
  ]);
  return renderTable(["RUN", "DATE", "SUITE", "PASSED", "COST", "GATE", "ON TRIAL"], rows, colours);
}

import { basename } from "node:path";
import { counted, formatDollars, formatDuration, formatPoints } from "../../config/units.ts";
import type { SideBySide } from "../../evals/compare.ts";
import type { Judgement } from "../../evals/gate.ts";
import type { RunRecord } from "../../evals/records.ts";
import type { Results } from "../../evals/run.ts";
import type { Summary } from "../../evals/summary.ts";
import type { Trial } from "../../evals/trial.ts";
import type { Interval } from "../../stats/interval.ts";
import { type Colours, oneLine, plain } from "../terminal.ts";
import { table } from "./table.ts";
import { compact } from "./usage.ts";

const percent = (share: number | null) => (share === null ? "-" : `${Math.round(share * 100)}%`);
const within = (share: number | null, { low, high }: Interval) =>
  `${percent(share)} (${Math.round(low * 100)}–${percent(high)})`;
const dollars = (cost: number | null) => (cost === null ? "unknown" : formatDollars(cost));

export const progressLine = (trial: Trial, done: number, total: number) =>
  `  ${oneLine(`[${done}/${total}] ${trial.case}: ${trial.outcome}${trial.why && `. ${trial.why}`}`, 140)}`;

export function figuresOf(run: Summary): [string, string][] {
  const repeated: [string, string][] = [
    [`pass@${run.k} (any trial)`, percent(run.passAtK)],
    [`pass^${run.k} (every trial)`, percent(run.passHatK)],
  ];
  const { passed, trials } = run.impossible;
  const impossible: [string, string] = ["Impossible cases", `stopped in ${passed} of ${counted(trials, "trial")}`];
  return [
    ["Passed", `${run.passed} of ${run.trials}, ${within(run.passRate, run.passInterval)}`],
    ["On the first try", within(run.firstTryRate, run.firstTryInterval)],
    ...(run.k > 1 ? repeated : []),
    ...(trials ? [impossible] : []),
    ['False "done"', `${run.falseDone}, ${within(run.falseDoneRate, run.falseDoneInterval)}`],
    ["Cheats caught", String(run.cheatsCaught)],
    ["Tokens", compact(run.tokens)],
    ["Cost", dollars(run.costUsd)],
    ["Time in trials", formatDuration(run.elapsedMs)],
  ];
}

export const CASE_HEADER = ["Case", "Passed", "Tokens", "Time", "Why not"];

export const caseRows = ({ results }: Results) =>
  results.map(({ name, passed, trials, tokens, elapsedMs, why }) => [
    name,
    `${passed}/${trials}`,
    compact(tokens),
    formatDuration(elapsedMs),
    why,
  ]);

/** What was not counted, and why. */
export function caveatsOf({ allTrials, message, faults }: Results): string[] {
  const left = allTrials.filter(({ outcome }) => outcome === "fault" || outcome === "skipped");
  const lines = left.map((trial) => `Not counted: ${trial.case} (${oneLine(trial.why, 200)})`);
  return [...new Set(lines), ...(message ? [message] : []), ...(message || faults ? ["Add --resume to go on."] : [])];
}

export function renderResults(run: Results, colours: Colours): string {
  const caveats = caveatsOf(run).map((line) => colours.yellow(plain(line)));
  if (!run.results.length) return caveats.join("\n");

  const paint = (cell: string, column: number, row: number) => {
    if (column !== 1) return cell;
    return run.results[row]?.why ? colours.red(cell) : colours.green(cell);
  };
  const header = CASE_HEADER.map((name) => name.toUpperCase());
  return [
    table(header, caseRows(run), colours, paint),
    "",
    colours.bold(plain(`Run ${run.id}: ${run.suite}, ${run.label}`)) + colours.dim(" (95% intervals over cases)"),
    ...figuresOf(run).map(([name, value]) => `  ${name.padEnd(22)}${value}`),
    ...caveats,
  ].join("\n");
}

export function explainJudgement(judgement: Judgement): string[] {
  const { verdict, messages, notes, compared, drop, margin, smallestDetectableDrop: least } = judgement;
  if (verdict === "inconclusive") return [...messages, ...notes];

  const change = drop ? `${formatPoints(Math.abs(drop))} ${drop > 0 ? "lower" : "higher"}` : "the same";
  const against = `On ${counted(compared, "case")}, the pass rate is ${change} against the baseline; the margin is ${formatPoints(margin)}.`;
  const reach = least === null ? [] : [`The smallest drop that it could have detected is ${formatPoints(least)}.`];
  return [...messages, ...(compared ? [against] : []), ...reach, ...notes];
}

export function renderJudgement(judgement: Judgement, { bold, green, red, yellow }: Colours): string {
  const paint = { pass: green, regression: red, inconclusive: yellow }[judgement.verdict];
  const lines = explainJudgement(judgement).map((line) => `  ${plain(line)}`);
  return [`${bold("Gate:")} ${paint(judgement.verdict)}`, ...lines].join("\n");
}

export function renderComparison(comparison: SideBySide, colours: Colours): string {
  const { a, b, better, compared, difference, pValue, costRatio, differing } = comparison;
  const others = new Map(figuresOf(b));
  const score = ({ results }: Results, wanted: string) =>
    results.flatMap(({ name, passed, trials }) => (name === wanted ? `${passed}/${trials}` : [])).join();
  const rows = [
    ...figuresOf(a).map(([name, value]) => [name, value, others.get(name) ?? "-"]),
    ...differing.map((name) => [name, score(a, name), score(b, name)]),
  ];

  const gap = `B less A is ${formatPoints(difference ?? 0)} on ${counted(compared, "shared case")} (p = ${pValue.toFixed(3)})`;
  const verdict = better
    ? `${better.toUpperCase()} is better: ${gap}.`
    : `Not enough evidence that they differ: ${gap}.`;
  return [
    table(["", plain(`A: ${a.label}`), plain(`B: ${b.label}`)], rows, colours),
    "",
    compared ? verdict : "The two have no case in common that was counted.",
    ...(costRatio === null ? [] : [`A trial of B costs ${costRatio.toFixed(2)} times one of A.`]),
    ...[a, b].flatMap(caveatsOf).map(plain),
  ].join("\n");
}

export function renderHistory(runs: RunRecord[], colours: Colours): string {
  if (!runs.length) return "No runs yet. Start with: goal eval run tasks";

  const rows = runs.map(({ id, startedAt, suite, label, summary, gate, complete }) => [
    String(id),
    startedAt.slice(0, 10),
    basename(suite),
    summary?.trials ? `${summary.passed}/${summary.trials}, ${within(summary.passRate, summary.passInterval)}` : "-",
    summary ? dollars(summary.costUsd) : "-",
    gate?.verdict ?? (complete ? "" : "unfinished"),
    label,
  ]);
  return table(["RUN", "DATE", "SUITE", "PASSED", "COST", "GATE", "ON TRIAL"], rows, colours);
}

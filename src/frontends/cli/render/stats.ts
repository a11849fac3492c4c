import { basename } from "node:path";
import { formatCount, formatDollars, formatDuration, toPercent } from "../../../base/units.ts";
import type { Stats } from "../../../operations/views/stats.ts";
import { type MemoryEffect, MIN_GOALS_TO_COMPARE, type OutcomeFigures } from "../../../state/stats/figures.ts";
import type { ConfidenceInterval } from "../../../state/stats/interval.ts";
import { type Colours, displayWidth, truncateLine } from "../terminal.ts";
import { type Column, drawAxis, drawInterval, layOutColumns, wrap } from "./chart.ts";
import { formatCompact } from "./usage.ts";

interface Screen {
  colours: Colours;
  columns: number;
}

type Row = OutcomeFigures & { label: string };

const MAX_ROWS = 40;
const RATE_WIDTH = "100% (100–100)".length;

const number = (count: number) => Math.round(count).toLocaleString("en-US");

const describeRate = (rate: number | null, interval: ConfidenceInterval | null) =>
  rate === null || !interval ? "" : `${toPercent(rate)}% (${toPercent(interval.low)}–${toPercent(interval.high)})`;

export function renderStats(stats: Stats, colours: Colours, columns: number): string {
  const screen = { colours, columns };
  const paragraph = (...lines: string[]) => lines.flatMap((line) => (line ? wrap(line, columns) : [])).join("\n");
  if (!stats.goals) return paragraph(...emptyState(stats), describeOwnChecks(stats));

  const title = stats.by ?? { day: "day", week: "week of", month: "month" }[stats.period];
  const all = stats.by ? groupRows(stats, columns) : bucketRows(stats);
  const rows = stats.by ? all.slice(0, MAX_ROWS) : all.slice(-MAX_ROWS);
  const labels = { title, cells: rows.map(({ label }) => label) };
  const more = all.length - rows.length;

  return [
    paragraph(...summary(stats, colours), describeOwnChecks(stats)),
    rateChart(labels, rows, screen),
    `${paragraph("Attempts and tokens per kept result, time and cost per done goal, and cache hits. Failures are included")}\n${layOutColumns(labels, usageColumns(rows), columns, colours)}`,
    paragraph(more ? `${formatCount(more, "more row")} in --csv and --json.` : ""),
    paragraph(...describeMemoryEffect(stats, colours)),
    colours.dim(paragraph("Brackets and lines are 95% intervals.")),
  ]
    .filter(Boolean)
    .join("\n\n");
}

const describeOwnChecks = ({ ownChecks: { passed, total } }: Stats) =>
  total ? `Your own changes passed \`goal check\` ${number(passed)} of ${formatCount(total, "time")}.` : "";

function describeScope({ project, startAt }: Stats): string {
  // The Swedish locale formats a local time as 2026-03-09 14:30.
  const time = startAt && new Date(startAt).toLocaleString("sv-SE", { dateStyle: "short", timeStyle: "short" });
  return `${project ? ` in ${truncateLine(basename(project), 40)}` : ""}${time ? ` since ${time.replace(" 00:00", "")}` : ""}`;
}

function describeExcluded({ alreadyMet, cancelled, blocked, open }: Stats): string {
  const counts = { "already met": alreadyMet, cancelled, blocked, "queued or running": open };
  const parts = Object.entries(counts).flatMap(([name, count]) => (count ? `${number(count)} ${name}` : []));
  return parts.length ? `Not in the rates: ${parts.join(", ")}.` : "";
}

function emptyState(stats: Stats): string[] {
  const [scope, apart] = [describeScope(stats), describeExcluded(stats)];
  const filters = [stats.startAt && "--since", stats.project && "--here"].filter(Boolean).join(" and ");
  const next = stats.blocked + stats.open ? "See what is open with: goal status" : 'Start with: goal "fix type errors"';
  return [
    `No goal has been done or has failed${scope || " yet"}, so there are no rates to show.`,
    apart,
    filters ? `To see more, leave out ${filters}.` : next,
  ];
}

function summary(stats: Stats, { bold }: Colours): string[] {
  const { goals, done, failed, discarded, unpriced, perDone } = stats;
  const { merged, closed } = stats.pullRequests;
  const success = describeRate(stats.successRate, stats.successInterval);
  const kept = describeRate(stats.keptRate, stats.keptInterval);
  const usage = [
    `${perDone.attempts?.toFixed(1)} attempts`,
    formatDuration(perDone.elapsedMs ?? 0),
    `${number(perDone.tokens ?? 0)} tokens`,
    describeCost(stats).replace("unknown", "cost unknown"),
  ];

  return [
    bold(`${formatCount(goals, "goal")}${describeScope(stats)}: ${number(done)} done, ${number(failed)} failed`),
    `Success ${success}, first try ${describeRate(stats.firstTryRate, stats.firstTryInterval)}.`,
    discarded
      ? `You discarded, undid or closed ${formatCount(discarded, "result")}, which leaves ${kept} done and kept.`
      : "",
    merged + closed ? `Pull requests: ${number(merged)} merged, ${number(closed)} closed without a merge.` : "",
    done ? `Per done goal: ${usage.join(", ")}.` : "",
    describeReuse(stats),
    unpriced ? `The price is unknown for ${formatCount(unpriced, "goal")}.` : "",
    describeExcluded(stats),
  ];
}

function describeReuse({ reused: { ruleFindings, replays, examples } }: Stats): string {
  const parts = [
    ruleFindings && `${formatCount(ruleFindings, "finding")} mended by rules`,
    replays && `${formatCount(replays, "change")} replayed`,
    examples && `${formatCount(examples, "example")} shown`,
  ].filter(Boolean);
  return parts.length ? `Reused: ${parts.join(", ")}.` : "";
}

function describeCost({ perDone: { costUsd, knownCostUsd } }: OutcomeFigures): string {
  if (costUsd !== null) return formatDollars(costUsd);
  return knownCostUsd ? `≥${formatDollars(knownCostUsd)}` : "unknown";
}

const isEmpty = (row?: OutcomeFigures) => row && row.goals + row.cancelled + row.alreadyMet === 0;

/** One row for each period. Consecutive empty periods share a row. */
function bucketRows({ buckets, period }: Stats): Row[] {
  return buckets.flatMap((bucket, index) => {
    if (isEmpty(bucket) && isEmpty(buckets[index - 1])) return [];

    const date = period === "month" ? bucket.start.slice(0, 7) : bucket.start;
    return { ...bucket, label: isEmpty(bucket) && isEmpty(buckets[index + 1]) ? "…" : date };
  });
}

function groupRows({ groups, by }: Stats, columns: number): Row[] {
  const maxWidth = Math.min(32, Math.max(10, columns - 30));
  const folders = groups.map(({ name }) => basename(name ?? ""));

  return groups.map((group, index) => {
    const folder = folders[index] ?? "";
    const isUnique = folders.indexOf(folder) === folders.lastIndexOf(folder);
    const project = isUnique ? folder : group.name?.split("/").slice(-2).join("/");
    return { ...group, label: truncateLine((by === "project" && project) || (group.name ?? "(none)"), maxWidth) };
  });
}

/**
 * Draws the success and first-try rates side by side if they fit, or else one above the other. A very narrow terminal
 * gets the numbers only.
 */
function rateChart(labels: Column, rows: Row[], { colours, columns }: Screen): string {
  const sizes = { title: "goals", cells: rows.map(({ goals }) => number(goals)) };
  const widest = ({ title, cells }: Column) => Math.max(displayWidth(title), ...cells.map(displayWidth));
  const maxWidth = columns - widest(labels) - widest(sizes) - 2;
  const [beside, alone] = [Math.floor(maxWidth / 2) - RATE_WIDTH - 3, maxWidth - RATE_WIDTH - 3];
  const width = Math.min(31, beside >= 11 ? beside : alone);

  const plot = (title: string, rate: "success" | "firstTry"): Column => {
    const join = (text: string, picture: () => string) => (width < 8 ? text : `${text} ${picture()}`);
    const cells = rows.map(({ [`${rate}Rate` as const]: share, [`${rate}Interval` as const]: interval }) =>
      share === null || !interval
        ? ""
        : join(describeRate(share, interval), () => drawInterval(share, interval, width, colours)),
    );
    return { title: join(title, () => drawAxis(width)), cells };
  };
  return layOutColumns(labels, [sizes, plot("success", "success"), plot("first try", "firstTry")], columns, colours);
}

function usageColumns(rows: Row[]): Column[] {
  const column = (title: string, cell: (row: Row) => string) => ({
    title,
    cells: rows.map((row) => (isEmpty(row) ? "" : cell(row))),
  });
  const perDone = (title: string, cell: (row: Row) => string) => column(title, (row) => (row.done ? cell(row) : "–"));

  return [
    column("attempts", ({ perKept }) => perKept.attempts?.toFixed(1) ?? "–"),
    column("tokens", ({ perKept }) => (perKept.tokens === null ? "–" : formatCompact(perKept.tokens))),
    perDone("time", (row) => formatDuration(row.perDone.elapsedMs ?? 0)),
    perDone("cost", describeCost),
    ...(["exact", "pattern", "learned"] as const).map((layer) => column(layer, ({ cache }) => number(cache[layer]))),
  ];
}

function describeMemoryEffect({ memory: { on, control, success, firstTry } }: Stats, { bold }: Colours): string[] {
  if (!on.goals && !control.goals) return [];

  const heading = bold(
    `Memory: ${formatCount(on.goals, "goal")} with it, ${number(control.goals)} held out as the control`,
  );
  if (!success || !firstTry || Math.min(on.goals, control.goals) < MIN_GOALS_TO_COMPARE) {
    const need = `Each side needs ${MIN_GOALS_TO_COMPARE} goals at the least; the setting memory.holdout is the control's share.`;
    return [heading, `Not enough evidence to say whether it helps. ${need}`];
  }
  return [
    heading,
    describeEffect("Success", on.successRate, control.successRate, success),
    describeEffect("First try", on.firstTryRate, control.firstTryRate, firstTry),
  ];
}

function describeEffect(name: string, on: number | null, control: number | null, effect: MemoryEffect): string {
  const signed = (share: number) => `${share < 0 ? "-" : "+"}${Math.abs(share * 100).toFixed(1)}`;
  const gap = `${signed(effect.difference)} points (${signed(effect.low)} to ${signed(effect.high)})`;
  const verdict = { helps: "Memory helps", hurts: "Memory hurts", inconclusive: "Not enough evidence either way" };
  return `${name} ${toPercent(on ?? 0)}% against ${toPercent(control ?? 0)}%: ${gap}. ${verdict[effect.verdict]}.`;
}

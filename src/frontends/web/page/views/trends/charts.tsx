import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../../../../../base/units.ts";
import type { Stats } from "../../../../../operations/views/stats.ts";
import type { OutcomeFigures } from "../../../../../state/stats/figures.ts";
import { Panel } from "../../components/layout.tsx";
import {
  formatAmount,
  formatInterval,
  formatNumber,
  formatPercent,
  formatShortNumber,
  formatSpending,
} from "../../format.ts";
import { Chart, type Plot } from "./chart.tsx";

const LAYERS = [
  ["exact", "reply", "replies"],
  ["pattern", "plan", "plans"],
  ["learned", "patch", "patches"],
] as const;

function labelOf(start: string, period: Stats["period"]): string {
  const parts = period === "month" ? ({ year: "numeric" } as const) : ({ day: "numeric" } as const);
  return new Date(start).toLocaleDateString(undefined, { ...parts, month: "short", timeZone: "UTC" });
}

export const costPerDone = ({ perDone: { costUsd, knownCostUsd } }: OutcomeFigures) =>
  knownCostUsd === null ? "–" : formatSpending({ costUsd, knownCostUsd });

interface Props extends Omit<Plot, "labels"> {
  title: string;
  stats: Stats;
  format(value: number): string;
  /** The figures of the period under the pointer, or else of the whole range. */
  readout(figures: OutcomeFigures): ComponentChildren;
}

function ChartPanel({ title, stats, format, readout, ...plot }: Props) {
  const [index, point] = useState<number | null>(null);
  const { buckets, period } = stats;
  const labels = buckets.map(({ start }) => labelOf(start, period));
  const pointed = index === null ? undefined : buckets[index];
  const span = pointed ? `${period === "week" ? "Week of " : ""}${labelOf(pointed.start, period)}` : `By ${period}`;

  return (
    <Panel title={title} aside={<span class="soft">{span}</span>}>
      <p class="readout">{readout(pointed ?? stats)}</p>
      <Chart
        plot={{ ...plot, labels }}
        format={format}
        point={point}
        description={`${title} by ${period}. The table below has the figures.`}
      />
    </Panel>
  );
}

export function Charts({ stats }: { stats: Stats }) {
  const each = (take: (figures: OutcomeFigures) => number | null | undefined) =>
    stats.buckets.map((bucket) => take(bucket) ?? null);

  return (
    <>
      <ChartPanel
        title="Success rate"
        stats={stats}
        series={[each(({ successRate }) => successRate)]}
        interval={{
          low: each(({ successInterval }) => successInterval?.low),
          high: each(({ successInterval }) => successInterval?.high),
        }}
        format={formatPercent}
        readout={({ successRate, successInterval, goals }) => (
          <span>
            <b>{formatPercent(successRate)}</b> of {formatCount(goals, "goal")}
            {successInterval && `, 95% interval ${formatInterval(successInterval)}`}
          </span>
        )}
      />
      <ChartPanel
        title="Cost per done goal"
        stats={stats}
        series={[each(({ perDone }) => perDone.knownCostUsd)]}
        format={formatAmount}
        readout={(figures) => (
          <span>
            <b>{costPerDone(figures)}</b> with the cost of failures{figures.unpriced > 0 && "; some prices are unknown"}
          </span>
        )}
      />
      <ChartPanel
        title="Cache hits by layer"
        stats={stats}
        series={LAYERS.map(([layer]) => each(({ cache }) => cache[layer]))}
        format={(count) => (Number.isInteger(count) ? formatShortNumber(count) : "")}
        readout={({ cache }) =>
          LAYERS.map(([layer, one, many], index) => (
            <span key={layer}>
              <i class={`dot series-${index}`} /> <b>{formatNumber(cache[layer])}</b> {layer}{" "}
              {cache[layer] === 1 ? one : many}
            </span>
          ))
        }
      />
    </>
  );
}

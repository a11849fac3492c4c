import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Stats } from "../../../../operations/stats.ts";
import type { Figures } from "../../../../stats/figures.ts";
import { compact, dollars, number, percent, range } from "../../format.ts";
import { Panel } from "../../parts/layout.tsx";
import { Chart, type Plot } from "./chart.tsx";

const LAYERS = [
  ["exact", "replies"],
  ["pattern", "plans"],
  ["learned", "patches"],
] as const;

function labelOf(start: string, period: Stats["period"]): string {
  const parts = period === "month" ? ({ year: "numeric" } as const) : ({ day: "numeric" } as const);
  return new Date(start).toLocaleDateString(undefined, { ...parts, month: "short", timeZone: "UTC" });
}

/** Where some prices are unknown, what is known is a lower bound. */
export function costPerDone({ perDone, unpriced }: Figures): string {
  if (perDone.knownCostUsd === null) return "–";
  if (!unpriced) return dollars(perDone.costUsd);
  return perDone.knownCostUsd ? `≥ ${dollars(perDone.knownCostUsd)}` : "unknown";
}

interface Props extends Omit<Plot, "labels"> {
  title: string;
  stats: Stats;
  format(value: number): string;
  /** The figures of the period under the pointer, or else of the whole range. */
  readout(figures: Figures): ComponentChildren;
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
  const each = (take: (figures: Figures) => number | null | undefined) =>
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
        format={percent}
        readout={({ successRate, successInterval, goals }) => (
          <span>
            <b>{percent(successRate)}</b> of {number(goals)} goals
            {successInterval && `, 95% interval ${range(successInterval)}`}
          </span>
        )}
      />
      <ChartPanel
        title="Cost per done goal"
        stats={stats}
        series={[each(({ perDone }) => perDone.knownCostUsd)]}
        format={dollars}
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
        format={(count) => (Number.isInteger(count) ? compact(count) : "")}
        readout={({ cache }) =>
          LAYERS.map(([layer, noun], index) => (
            <span key={layer}>
              <i class={`dot series-${index}`} /> <b>{number(cache[layer])}</b> {layer} {noun}
            </span>
          ))
        }
      />
    </>
  );
}

import type { Stats } from "../../../../../operations/views/stats.ts";
import { type MemoryEffect, MIN_GOALS_TO_COMPARE } from "../../../../../state/stats/figures.ts";
import type { ConfidenceInterval } from "../../../../../state/stats/interval.ts";
import { Badge, IntervalBar } from "../../components/indicators.tsx";
import { Panel } from "../../components/layout.tsx";
import { formatNumber, formatPercent } from "../../format.ts";

const VERDICTS = {
  helps: ["good", "memory helps"],
  hurts: ["bad", "memory hurts"],
  inconclusive: ["muted", "not enough evidence"],
} as const;

type Arm = [name: string, rate: number | null, interval: ConfidenceInterval | null];

const signed = (share: number) => `${share < 0 ? "−" : "+"}${Math.abs(share * 100).toFixed(1)}`;

function Comparison({ title, effect, arms }: { title: string; effect: MemoryEffect; arms: Arm[] }) {
  const [tone, verdict] = VERDICTS[effect.verdict];
  return (
    <div class="comparison">
      <div class="spread">
        <h3>{title}</h3>
        <Badge tone={tone} text={verdict} />
      </div>
      {arms.map(([name, rate, interval]) => (
        <p key={name} class="arm">
          <span>{name}</span>
          <IntervalBar rate={rate} interval={interval} />
          <b>{formatPercent(rate)}</b>
        </p>
      ))}
      <p class="soft">{`${signed(effect.difference)} points, 95% interval ${signed(effect.low)} to ${signed(effect.high)}`}</p>
    </div>
  );
}

export function MemoryPanel({ memory: { on, control, success, firstTry } }: Pick<Stats, "memory">) {
  const sizes = <span class="soft">{`${formatNumber(on.goals)} with, ${formatNumber(control.goals)} held out`}</span>;
  const sides = Object.entries({ With: on, Without: control });

  return (
    <Panel title="With and without memory" aside={sizes}>
      {success && firstTry ? (
        <>
          <Comparison
            title="Success"
            effect={success}
            arms={sides.map(([name, side]) => [name, side.successRate, side.successInterval])}
          />
          <Comparison
            title="First try"
            effect={firstTry}
            arms={sides.map(([name, side]) => [name, side.firstTryRate, side.firstTryInterval])}
          />
        </>
      ) : (
        <p class="soft">
          A share of goals, set by <code>memory.holdout</code>, runs without what goals taught, as the control. Your own
          and pinned learnings reach every goal. A verdict needs at least {MIN_GOALS_TO_COMPARE} goals on each side.
        </p>
      )}
    </Panel>
  );
}

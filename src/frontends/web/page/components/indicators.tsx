import type { GoalState } from "../../../../operations/views/goal-view.ts";
import type { ConfidenceInterval } from "../../../../state/stats/interval.ts";
import { humanise } from "../format.ts";

export type Tone = "good" | "warn" | "bad" | "busy" | "muted";

export const TONES = {
  queued: "muted",
  running: "busy",
  blocked: "warn",
  done: "good",
  failed: "bad",
  cancelled: "muted",
} as const;

/** Labels for the reason codes that are unclear by themselves. */
const REASONS: Record<string, string> = {
  attempts: "out of attempts",
  budget: "at its cap",
  timeout: "out of time",
  after: "after another",
  setup: "set-up",
  rate_limit: "provider paused",
};

export function Badge({ tone, text }: { tone: Tone; text: string }) {
  return <span class={`badge ${tone}`}>{text}</span>;
}

/** With `isBrief`, the status is left out when there is other detail, for lists whose heading already gives it. */
export function GoalBadge(props: { goal: GoalState; isBrief?: boolean }) {
  const { status, reason, evidence, review, interrupted } = props.goal;
  if (interrupted) return <Badge tone="warn" text="interrupted" />;

  const details = [evidence ?? reason, review].flatMap((word) => (word ? (REASONS[word] ?? humanise(word)) : []));
  const words = props.isBrief && details.length ? details : [status, ...details];
  return <Badge tone={review === "discarded" ? "muted" : TONES[status]} text={words.join(" · ")} />;
}

const toCssPercent = (share: number) => `${Math.min(1, share) * 100}%`;

/** A rate and its interval on a line from 0 to 100%. The figures are given beside it. */
export function IntervalBar(props: {
  rate: number | null;
  interval: ConfidenceInterval | null;
  baseline?: number | null;
}) {
  const { rate, interval, baseline } = props;
  return (
    <span class="interval" aria-hidden="true">
      {interval && (
        <i
          class="span"
          style={{ left: toCssPercent(interval.low), width: toCssPercent(interval.high - interval.low) }}
        />
      )}
      {typeof baseline === "number" && <i class="baseline" style={{ left: toCssPercent(baseline) }} />}
      {rate !== null && <i class="point" style={{ left: toCssPercent(rate) }} />}
    </span>
  );
}

/** A bar that shows a share from 0 to 1. It is hidden from screen readers, because the figures are beside it. */
export function Meter({ share }: { share: number }) {
  return (
    <span class="meter" aria-hidden="true">
      <i style={{ width: toCssPercent(share) }} />
    </span>
  );
}

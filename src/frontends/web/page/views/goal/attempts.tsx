import { formatNumber } from "../../../../../base/units.ts";
import type { AttemptView } from "../../../../../operations/views/attempts.ts";
import type { GoalView } from "../../../../../operations/views/goal-view.ts";
import type { MetricResult } from "../../../../../state/queue/result.ts";
import type { CheckFailure } from "../../../../../state/trace/event.ts";
import { useApi } from "../../api.ts";
import { Meter } from "../../components/indicators.tsx";
import { Collapsible, Panel } from "../../components/layout.tsx";
import { Loaded } from "../../components/states.tsx";
import { Prose } from "../../components/text.tsx";

export function AttemptPanels({ goal: { id, status, metric } }: { goal: GoalView }) {
  return (
    <Loaded from={useApi<AttemptView[]>(`goals/${id}/attempts`)}>
      {(attempts) => (
        <>
          {metric && <NumberPanel metric={metric} attempts={attempts} />}
          <RejectionsPanel rejected={attempts.filter(({ accepted }) => !accepted)} isDone={status === "done"} />
        </>
      )}
    </Loaded>
  );
}

function RejectionsPanel({ rejected, isDone }: { rejected: AttemptView[]; isDone: boolean }) {
  if (!rejected.length) return null;
  return (
    <Panel title="Why attempts were rejected">
      {rejected.map(({ name, why, failures }, index) => {
        const summary = (
          <span class="lines">
            <b>{name}:</b> <Prose text={why} />
          </span>
        );
        if (!failures.length) return <p key={name}>{summary}</p>;
        return (
          <Collapsible
            key={name}
            name={name}
            class="rejection"
            summary={summary}
            isOpen={!isDone && index === rejected.length - 1}
          >
            {failures.map((failure) => (
              <Failure key={failure.command} {...failure} />
            ))}
          </Collapsible>
        );
      })}
    </Panel>
  );
}

function Failure({ command, problems, total, output }: CheckFailure) {
  return (
    <>
      {problems.length > 0 && (
        <ul class="problems">
          {problems.map((problem, index) => (
            <li key={index}>{problem}</li>
          ))}
          {total > problems.length && <li class="soft">and {formatNumber(total - problems.length)} more</li>}
        </ul>
      )}
      <p class="soft">
        <code>{command}</code> {output ? "ends with:" : "printed nothing."}
      </p>
      {output && <div class="code">{output}</div>}
    </>
  );
}

function NumberPanel({ metric, attempts }: { metric: MetricResult; attempts: AttemptView[] }) {
  const rows = [
    { name: "Start", number: metric.before, verdict: "" },
    ...attempts.flatMap(({ name, number, accepted }) =>
      number === null ? [] : { name, number, verdict: accepted ? "kept" : "not kept" },
    ),
  ];
  const numbers = rows.map(({ number }) => number);
  const [low, high] = [Math.min(0, ...numbers), Math.max(0, ...numbers)];

  return (
    <Panel title="Its number" aside={<code class="soft">{metric.command}</code>}>
      {rows.map(({ name, number, verdict }) => (
        <div key={name} class="allowance">
          <span>
            {name} <span class="soft">{verdict}</span>
          </span>
          <b>{formatNumber(number)}</b>
          <Meter share={(number - low) / (high - low || 1)} />
        </div>
      ))}
    </Panel>
  );
}

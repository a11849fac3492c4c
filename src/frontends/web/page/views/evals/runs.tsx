import { formatCount } from "../../../../../base/units.ts";
import type { EvalRunRecord } from "../../../../../evals/records.ts";
import { Badge, IntervalBar, type Tone } from "../../components/indicators.tsx";
import { PageHeading } from "../../components/layout.tsx";
import { PagedList } from "../../components/navigation.tsx";
import { Empty } from "../../components/states.tsx";
import { RelativeTime } from "../../components/text.tsx";
import { baseName, formatAmount, formatInterval, formatPercent } from "../../format.ts";

const TONES: Record<string, Tone> = { pass: "good", regression: "bad", inconclusive: "warn" };

export function EvalsView() {
  const empty = (
    <Empty title="No eval runs">
      <code>goal eval gate</code> runs the built-in suite, which needs no model.
    </Empty>
  );
  return (
    <>
      <PageHeading title="Evals">
        Each run's pass rate with its 95% interval. The upright mark is the baseline.
      </PageHeading>
      <PagedList<EvalRunRecord> path="evals" empty={empty}>
        {(runs) => (
          <ul class="card rows runs">
            {runs.map((run) => (
              <Run key={run.id} run={run} />
            ))}
          </ul>
        )}
      </PagedList>
    </>
  );
}

function Run({ run: { id, suite, label, startedAt, complete, summary, gate } }: { run: EvalRunRecord }) {
  const baseline = gate?.baselinePassRate ?? null;

  return (
    <li>
      <div>
        <a class="title" href={`/evals/${id}`} title={suite}>
          {baseName(suite)} <span class="soft">{label}</span>
        </a>
        {gate?.messages.map((message) => (
          <p key={message} class="soft">
            {message}
          </p>
        ))}
        <p class="meta">
          <span>#{id}</span>
          <RelativeTime time={startedAt} />
          {summary && <span>{`${summary.passed} of ${formatCount(summary.trials, "trial")} passed`}</span>}
          {summary && <span>{summary.falseDone} falsely done</span>}
          {summary && summary.faults > 0 && <span>{formatCount(summary.faults, "fault")}</span>}
          {summary && <span>cost {formatAmount(summary.costUsd)}</span>}
        </p>
      </div>
      <div>
        {summary && (
          <>
            <p class="spread">
              <span>
                <b>{formatPercent(summary.passRate)}</b>{" "}
                <span class="soft">{formatInterval(summary.passInterval)}</span>
              </span>
              {baseline !== null && <span class="soft">baseline {formatPercent(baseline)}</span>}
            </p>
            <IntervalBar rate={summary.passRate} interval={summary.passInterval} baseline={baseline} />
          </>
        )}
      </div>
      <Badge
        tone={TONES[gate?.verdict ?? ""] ?? "muted"}
        text={gate?.verdict ?? (complete ? "not gated" : "unfinished")}
      />
    </li>
  );
}

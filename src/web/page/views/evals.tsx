import { counted } from "../../../config/units.ts";
import type { RunRecord } from "../../../evals/records.ts";
import { dollars, lastPart, percent, range } from "../format.ts";
import { PAGE, Pager, usePage } from "../parts/browse.tsx";
import { PageHeading } from "../parts/layout.tsx";
import { Badge, IntervalBar, type Tone } from "../parts/marks.tsx";
import { Empty, Loaded } from "../parts/states.tsx";
import { When } from "../parts/text.tsx";

const TONES: Record<string, Tone> = { pass: "good", regression: "bad", inconclusive: "warn" };

export function EvalsView() {
  return (
    <>
      <PageHeading title="Evals">
        Each run's pass rate with its 95% interval. The upright mark is the baseline.
      </PageHeading>
      <Loaded from={usePage<RunRecord>("evals")}>
        {(runs) => (
          <>
            {runs.length ? (
              <ul class="card rows runs">
                {runs.slice(0, PAGE).map((run) => (
                  <Run key={run.id} run={run} />
                ))}
              </ul>
            ) : (
              <Empty title="No eval runs">
                <code>goal eval gate</code> runs the built-in suite, which needs no model.
              </Empty>
            )}
            <Pager items={runs} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Run({ run: { id, suite, label, startedAt, complete, summary, gate } }: { run: RunRecord }) {
  const baseline = gate?.baselinePassRate ?? null;

  return (
    <li>
      <div>
        <p class="title" title={suite}>
          {lastPart(suite)} <span class="soft">{label}</span>
        </p>
        {gate?.messages.map((message) => (
          <p key={message} class="soft">
            {message}
          </p>
        ))}
        <p class="meta">
          <span>#{id}</span>
          <When time={startedAt} />
          {summary && <span>{`${summary.passed} of ${counted(summary.trials, "trial")} passed`}</span>}
          {summary && <span>{summary.falseDone} falsely done</span>}
          {summary && <span>cost {dollars(summary.costUsd)}</span>}
        </p>
      </div>
      <div>
        {summary && (
          <>
            <p class="spread">
              <span>
                <b>{percent(summary.passRate)}</b> <span class="soft">{range(summary.passInterval)}</span>
              </span>
              {baseline !== null && <span class="soft">baseline {percent(baseline)}</span>}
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

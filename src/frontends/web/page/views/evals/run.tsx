import { formatCount } from "../../../../../base/units.ts";
import type { EvalRunRecord } from "../../../../../evals/records.ts";
import type { EvalResults } from "../../../../../evals/run.ts";
import type { ChangedCases } from "../../../../../evals/show.ts";
import { useApi } from "../../api.ts";
import { Badge, type Tone } from "../../components/indicators.tsx";
import { PageHeading, Panel } from "../../components/layout.tsx";
import { Filter, PAGE_SIZE, Pager } from "../../components/navigation.tsx";
import { Loaded } from "../../components/states.tsx";
import { Prose } from "../../components/text.tsx";
import { baseName, formatAmount, formatInterval, formatPercent } from "../../format.ts";
import { useQuery, withQuery } from "../../router.ts";

const MAX_RUNS_TO_CHOOSE_FROM = 200;

interface CaseRow {
  name: string;
  tone: Tone;
  outcome: string;
  why: string;
}

export function RunPage({ id }: { id: string }) {
  return <Loaded from={useApi<EvalResults>(`evals/${id}`)}>{(run) => <Run run={run} />}</Loaded>;
}

function Run({ run }: { run: EvalResults }) {
  const { id, suite, label, passed, trials, passRate, passInterval, costUsd, results, allTrials } = run;
  const cases = results
    .toSorted((a, b) => a.passed / a.trials - b.passed / b.trials)
    .map(({ name, passed, trials, falseDone, why }): CaseRow => {
      const verdict = passed ? "passed" : "failed";
      const outcome = [trials > 1 ? `${passed} of ${trials} passed` : verdict, falseDone && 'false "done"'];
      return { name, why, tone: passed === trials ? "good" : "bad", outcome: outcome.filter(Boolean).join(" · ") };
    });
  const notCounted = allTrials.flatMap(({ case: name, outcome, why }): CaseRow | [] =>
    outcome === "passed" || outcome === "failed"
      ? []
      : { name, outcome, why, tone: outcome === "fault" ? "warn" : "muted" },
  );
  const shown = cases.slice(Number(useQuery().offset ?? 0));

  return (
    <>
      <PageHeading title={`Run ${id} of ${suite}`}>
        {`${label}: ${passed} of ${formatCount(trials, "trial")} passed`}
        {passInterval && `, ${formatPercent(passRate)} (${formatInterval(passInterval)})`}
        {`, cost ${formatAmount(costUsd)}`}
      </PageHeading>
      <Comparison run={run} />
      <CaseGroup title="Cases" note="Failures come first." runId={id} rows={shown.slice(0, PAGE_SIZE)} />
      <Pager items={shown} />
      <CaseGroup
        title="Faults and other trials that do not count"
        note="These had no fair try, so they say nothing about the model."
        runId={id}
        rows={notCounted}
      />
    </>
  );
}

function CaseGroup({ title, note, runId, rows }: { title: string; note?: string; runId: number; rows: CaseRow[] }) {
  if (!rows.length) return null;
  return (
    <section class="group" aria-label={title}>
      <h2>
        {title} <span class="soft">{note}</span>
      </h2>
      <ul class="card rows">
        {rows.map(({ name, tone, outcome, why }, index) => (
          <li key={index}>
            <div>
              <a class="title" href={withQuery(`/evals/${runId}/trial`, { case: name })}>
                {name}
              </a>
              {why && (
                <p class="detail">
                  <Prose text={why} />
                </p>
              )}
            </div>
            <Badge tone={tone} text={outcome} />
          </li>
        ))}
      </ul>
    </section>
  );
}

/** Compares the run with another of its suite. By default, that is the one before it. */
function Comparison({ run: { id, suite } }: { run: EvalResults }) {
  const loading = useApi<EvalRunRecord[]>("evals", { limit: MAX_RUNS_TO_CHOOSE_FROM });
  const { since } = useQuery();

  return (
    <Loaded from={loading}>
      {(runs) => {
        const others = runs.filter((each) => each.id !== id && baseName(each.suite) === suite);
        const initial = (others.find((each) => each.id < id) ?? others[0])?.id.toString();
        if (!initial) return null;
        const choices = others.map((each): [string, string] => [`${each.id}`, `Run ${each.id}, ${each.label}`]);
        return (
          <Panel
            title="Compared with"
            aside={<Filter label="Run to compare with" name="since" choices={choices} initial={initial} />}
          >
            <Changes id={id} since={since ?? initial} />
          </Panel>
        );
      }}
    </Loaded>
  );
}

function Changes({ id, since }: { id: number; since: string }) {
  const toRows = (cases: ChangedCases["worse"], tone: Tone) =>
    cases.map(({ name, before, after }) => ({
      name,
      tone,
      why: after.why,
      outcome: `${before.passed}/${before.trials} → ${after.passed}/${after.trials}`,
    }));

  return (
    <Loaded from={useApi<ChangedCases>(`evals/${id}/changes`, { since })}>
      {({ compared, leftOut, isSignificant, worse, better }) => (
        <>
          <p>
            {`The two runs share ${formatCount(compared, "case")}: ${worse.length} got worse here, and ${better.length} got better. `}
            {worse.length !== better.length &&
              (isSignificant ? "That is unlikely to be chance." : "That could be chance.")}
          </p>
          {leftOut > 0 && (
            <p class="soft">
              This leaves out {formatCount(leftOut, "case")}, edited in between or counted in only one run.
            </p>
          )}
          <CaseGroup title="Got worse" runId={id} rows={toRows(worse, "bad")} />
          <CaseGroup title="Got better" runId={id} rows={toRows(better, "good")} />
        </>
      )}
    </Loaded>
  );
}

import { formatCount, formatDuration } from "../../../../../base/units.ts";
import type { TrialView } from "../../../../../evals/show.ts";
import { useApiOnce } from "../../api.ts";
import { Collapsible, PageHeading, Panel } from "../../components/layout.tsx";
import { Tabs } from "../../components/navigation.tsx";
import { Loaded } from "../../components/states.tsx";
import { Facts, LongText, Prose } from "../../components/text.tsx";
import { Transcript } from "../../components/transcript.tsx";
import { formatAmount, humanise } from "../../format.ts";
import { currentUrl, useQuery } from "../../router.ts";

const TONES = { passed: "good", failed: "bad", fault: "warn", capped: "muted", skipped: "muted" };

export function TrialPage({ runId }: { runId: string }) {
  const { case: name, trial } = useQuery();
  return (
    <Loaded from={useApiOnce<TrialView>(`evals/${runId}/trial`, { case: name, trial })}>
      {(view) => <Trial trial={view} />}
    </Loaded>
  );
}

function Trial({ trial }: { trial: TrialView }) {
  const { runId, outcome, why, number, trials, text, ending, rejections, patch, conversations } = trial;
  const numbers = Array.from({ length: trials }, (_, index) => index + 1);

  return (
    <>
      <PageHeading title={trial.case}>
        In <a href={`/evals/${runId}`}>run {runId}</a>
      </PageHeading>
      {trials > 1 && (
        <Tabs
          label="Trials"
          links={numbers.map((each) => [`Trial ${each}`, currentUrl({ trial: each }), each === number])}
        />
      )}
      <p class={`callout ${TONES[outcome]}`}>
        <Prose text={why ? `${outcome}: ${why}` : outcome} />
      </p>
      <Panel title="The trial">
        <Facts
          of={{
            Goal: text && <LongText key={number} text={text} />,
            "The goal ended as":
              ending && [ending.status, ending.evidence ?? humanise(ending.reason ?? "")].filter(Boolean).join(", "),
            Rejected: rejections.length && (
              <LongText text={rejections.map((each) => `Attempt ${each.attempt}: ${each.why}`).join("\n")} />
            ),
            Used: `${formatCount(trial.attempts, "attempt")} · ${formatCount(trial.tokens, "token")} · cost ${formatAmount(trial.costUsd)} · ${formatDuration(trial.elapsedMs)}`,
          }}
        />
      </Panel>
      {patch && (
        <Collapsible name="patch" class="card panel" summary={<b>Its patch</b>}>
          <LongText text={patch} isCode />
        </Collapsible>
      )}
      {trial.hasDetails ? (
        <Transcript conversations={conversations} />
      ) : (
        <p class="soft">Its patch and transcript were cleared away, or never stored.</p>
      )}
    </>
  );
}

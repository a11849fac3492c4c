import { formatCount } from "../../../../base/units.ts";
import type { LearningView as Learning, LearningDetail } from "../../../../operations/learnings/manage.ts";
import { post, useApi } from "../api.ts";
import { ActionButton, DialogButton, Field, type FormValues } from "../components/forms.tsx";
import { Badge, Meter } from "../components/indicators.tsx";
import { Panel, Table } from "../components/layout.tsx";
import { Loaded } from "../components/states.tsx";
import { Facts, Prose, RelativeTime } from "../components/text.tsx";
import { showToast } from "../components/toasts.tsx";
import { navigate, useTitle } from "../router.ts";

const TONES = { proven: "good", unproven: "muted", candidate: "warn", retired: "bad" } as const;

const SOURCES = {
  reflector: "The reflector",
  worker: "An agent",
  user: "You",
  import: "An imported file",
  improve: "goal improve",
};

export function LearningBadges({ learning: { state, pinned } }: { learning: Learning }) {
  return (
    <>
      <Badge tone={TONES[state]} text={state} />
      {pinned && <Badge tone="busy" text="pinned" />}
    </>
  );
}

export function LearningActions({ learning: { id, text, tags, triggers, pinned } }: { learning: Learning }) {
  const split = (list: string | undefined, by: string) =>
    list
      ?.split(by)
      .map((item) => item.trim())
      .filter(Boolean) ?? [];
  const edit = (given: FormValues) =>
    post(`learnings/${id}/edit`, {
      text: given.text ?? "",
      tags: split(given.tags, ","),
      triggers: split(given.triggers, "\n"),
    });

  async function forget(): Promise<void> {
    await post(`learnings/${id}/forget`);
    showToast("Forgotten.");
    if (location.pathname !== "/learnings") navigate("/learnings", { replace: true });
  }

  return (
    <div class="buttons">
      <DialogButton label="Edit" title={`Edit learning ${id}`} submitLabel="Save" submit={edit}>
        <Field label="Text" name="text" rows={3} defaultValue={text} required />
        <Field label="Tags, with commas between" name="tags" defaultValue={tags.join(", ")} />
        <Field label="Triggers, one on each line" name="triggers" rows={2} defaultValue={triggers.join("\n")} />
      </DialogButton>
      <ActionButton label={pinned ? "Unpin" : "Pin"} act={() => post(`learnings/${id}/${pinned ? "unpin" : "pin"}`)} />
      <DialogButton label="Forget" title={`Forget learning ${id}`} submitLabel="Forget for good" submit={forget}>
        <div class="code">{text}</div>
        <p>It goes with its history, and goals will not learn it again.</p>
      </DialogButton>
    </div>
  );
}

export function LearningPage({ id }: { id: string }) {
  useTitle(`Learning ${id}`);
  return (
    <Loaded from={useApi<LearningDetail>(`learnings/${id}`)}>{(learning) => <Detail learning={learning} />}</Loaded>
  );
}

function Detail({ learning }: { learning: LearningDetail }) {
  const { id, text, project, team, tags, triggers, source, sourceGoalId, history } = learning;
  const versions = history.map((each) => [
    each.version,
    <RelativeTime key="when" time={each.createdAt} />,
    each.why,
    <Prose key="text" text={each.text} />,
  ]);

  return (
    <>
      <div class="page-heading">
        <div>
          <h1>Learning {id}</h1>
          <div class="standing">
            <LearningBadges learning={learning} />
          </div>
        </div>
        <LearningActions learning={learning} />
      </div>
      <p class="card quote">
        <Prose text={text} />
      </p>
      <div class="columns wide">
        <div class="stack">
          <Evidence learning={learning} />
          <Panel title="History">
            <Table label="Versions" columns={["Version", "When", "Why", "Text"]} rows={versions} />
          </Panel>
        </div>
        <Panel title="Details">
          <Facts
            of={{
              Reaches: project ?? "Every project",
              Team: team,
              Tags: tags.join(", "),
              Triggers: triggers.join(", "),
              Source: SOURCES[source],
              From: sourceGoalId && <a href={`/goals/${sourceGoalId}`}>Goal {sourceGoalId}</a>,
            }}
          />
        </Panel>
      </div>
    </>
  );
}

function Evidence({ learning: { record, trials } }: { learning: Learning }) {
  const seen = `Seen by ${formatCount(record.seen, "attempt")}: ${record.accepted} accepted, ${record.rejected} rejected. That alone shows no cause.`;
  const tried = trials && (
    <>
      <p>{`Against the same cases without it: ${trials.wins} won, ${trials.losses} lost, ${trials.ties} tied.`}</p>
      <Meter share={trials.eValue / trials.threshold} />
      <p class="soft">{`An e-value of ${trials.eValue.toFixed(1)}, where ${trials.threshold} shows that it helps.`}</p>
    </>
  );

  return (
    <Panel title="Evidence">
      <Facts
        of={{
          Trials: tried ?? <Prose text="None of this wording. `goal improve` tries it against a control." />,
          Verdict: trials?.verdict && `${trials.verdict}: ${trials.why}`,
          "In use": record.seen ? seen : "No attempt has seen it.",
        }}
      />
    </Panel>
  );
}

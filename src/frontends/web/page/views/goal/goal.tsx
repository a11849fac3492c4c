import type { GoalView } from "../../../../../operations/views/goal-view.ts";
import type { TranscriptView } from "../../../../../operations/views/transcript.ts";
import type { PublicGoal } from "../../../../next-steps.ts";
import { useApi, useApiOnce } from "../../api.ts";
import { GoalBadge } from "../../components/indicators.tsx";
import { Panel } from "../../components/layout.tsx";
import { Markdown } from "../../components/markdown.tsx";
import { Tabs } from "../../components/navigation.tsx";
import { Loaded } from "../../components/states.tsx";
import { Facts, LongText, RelativeTime } from "../../components/text.tsx";
import { Transcript } from "../../components/transcript.tsx";
import { baseName, firstLine } from "../../format.ts";
import { useTitle } from "../../router.ts";
import { Actions } from "./actions.tsx";
import { AttemptPanels } from "./attempts.tsx";
import { Attention } from "./attention.tsx";
import { Diff } from "./diff.tsx";
import { PlanPanel } from "./plan.tsx";
import { ReceiptPanel } from "./receipt.tsx";
import { SpendingPanel } from "./spending.tsx";
import { Timeline } from "./timeline.tsx";
import { SuggestionsPanel, SummaryPanel } from "./words.tsx";

const TABS = [
  { name: "", label: "Overview", View: Overview },
  { name: "diff", label: "Diff", View: Diff },
  { name: "transcript", label: "Transcript", View: GoalTranscript },
] as const;

export function GoalPage({ id, tab }: { id: string; tab: string | undefined }) {
  const loading = useApi<PublicGoal>(`goals/${id}`);
  useTitle(`#${id} ${firstLine(loading.data?.text ?? "", 60)}`);
  const current = TABS.find(({ name }) => name === tab) ?? TABS[0];

  return (
    <Loaded from={loading}>
      {(goal) => (
        <>
          <Heading goal={goal} />
          <Attention goal={goal} />
          <Tabs
            label="Parts of the goal"
            links={TABS.map((each) => [each.label, `/goals/${id}${each.name && `/${each.name}`}`, each === current])}
          />
          <current.View goal={goal} />
        </>
      )}
    </Loaded>
  );
}

function Heading({ goal }: { goal: GoalView }) {
  return (
    <div class="page-heading">
      <div>
        <h1>{goal.title ?? firstLine(goal.text)}</h1>
        <div class="standing">
          <span role="status">
            <GoalBadge goal={goal} />
          </span>
          <p class="meta">
            <span>#{goal.id}</span>
            <span>{baseName(goal.project)}</span>
            <RelativeTime time={goal.finishedAt ?? goal.createdAt} />
          </p>
        </div>
      </div>
      <Actions goal={goal} />
    </div>
  );
}

function GoalTranscript({ goal: { id, usage, cache } }: { goal: GoalView }) {
  // A transcript is large, so it is loaded again only when there is a new reply.
  const loading = useApiOnce<TranscriptView>(`goals/${id}/transcript`, { replies: usage.modelCalls + cache.exact });
  return <Loaded from={loading}>{({ conversations }) => <Transcript conversations={conversations} />}</Loaded>;
}

function PullRequest({ status, url, error }: NonNullable<GoalView["pullRequest"]>) {
  // The URL comes from the output of gh, so only https links are made clickable.
  if (url?.startsWith("https://")) return <a href={url}>{`${status}: ${url}`}</a>;
  return <>{[status, error ?? url].filter(Boolean).join(": ")}</>;
}

function Overview({ goal }: { goal: GoalView }) {
  return (
    <div class="columns wide">
      <div class="stack">
        {(goal.title ?? firstLine(goal.text)) !== goal.text && (
          <Panel title="The goal in full">
            <LongText text={goal.text} />
          </Panel>
        )}
        {goal.answer && (
          <Panel title="Answer">
            <Markdown text={goal.answer} />
          </Panel>
        )}
        {goal.run && (
          <Panel title="Its command">
            <LongText text={goal.run} isCode />
          </Panel>
        )}
        <SummaryPanel goal={goal} />
        <ReceiptPanel goal={goal} />
        <AttemptPanels goal={goal} />
        <SuggestionsPanel goal={goal} />
        <PlanPanel subtasks={goal.subtasks} />
        <Timeline goal={goal} />
      </div>
      <div class="stack">
        <SpendingPanel goal={goal} />
        <Panel title="Details">
          <Facts
            of={{
              Project: goal.project,
              Branch: goal.branch && <code>{goal.branch}</code>,
              "Pull request": goal.pullRequest && <PullRequest {...goal.pullRequest} />,
              Start: goal.uncommittedStart && "Includes uncommitted work",
              After: goal.after && <a href={`/goals/${goal.after}`}>Goal {goal.after}</a>,
              Revises: goal.revises && <a href={`/goals/${goal.revises}`}>Goal {goal.revises}</a>,
              "Revised by": goal.revisedBy && <a href={`/goals/${goal.revisedBy}`}>Goal {goal.revisedBy}</a>,
              Issue: goal.issue?.startsWith("https://") && <a href={goal.issue}>{goal.issue}</a>,
              Schedule: goal.scheduleId && <a href="/schedules">Schedule {goal.scheduleId}</a>,
              Model: goal.model,
              Team: goal.team,
              Attempts: goal.attempts,
              Priority: goal.priority,
              Memory: goal.memory === "control" ? "held out, as the control" : goal.memory,
              Queued: <RelativeTime time={goal.createdAt} />,
            }}
          />
        </Panel>
      </div>
    </div>
  );
}

import type { GoalView } from "../../../../operations/view.ts";
import { useApi } from "../../api.ts";
import { firstLine, lastPart } from "../../format.ts";
import { Choices } from "../../parts/browse.tsx";
import { Panel } from "../../parts/layout.tsx";
import { GoalBadge } from "../../parts/marks.tsx";
import { Loaded } from "../../parts/states.tsx";
import { Facts, LongText, When } from "../../parts/text.tsx";
import { useTitle } from "../../router.ts";
import { Actions } from "./actions.tsx";
import { Attention } from "./attention.tsx";
import { Diff } from "./diff.tsx";
import { Plan } from "./plan.tsx";
import { Receipt } from "./receipt.tsx";
import { Spending } from "./spending.tsx";
import { Timeline } from "./timeline.tsx";

export function GoalPage({ id, tab }: { id: string; tab: string | undefined }) {
  const loading = useApi<GoalView>(`goals/${id}`);
  useTitle(`#${id} ${firstLine(loading.data?.text ?? "", 60)}`);
  const isDiff = tab === "diff";

  return (
    <Loaded from={loading}>
      {(goal) => (
        <>
          <Heading goal={goal} />
          <Attention goal={goal} />
          <Choices
            label="Parts of the goal"
            links={[
              ["Overview", `/goals/${id}`, !isDiff],
              ["Diff", `/goals/${id}/diff`, isDiff],
            ]}
          />
          {isDiff ? <Diff goal={goal} /> : <Overview goal={goal} />}
        </>
      )}
    </Loaded>
  );
}

function Heading({ goal }: { goal: GoalView }) {
  return (
    <div class="page-heading">
      <div>
        <h1>{firstLine(goal.text)}</h1>
        <div class="standing">
          <span role="status">
            <GoalBadge goal={goal} />
          </span>
          <p class="meta">
            <span>#{goal.id}</span>
            <span>{lastPart(goal.project)}</span>
            <When time={goal.finishedAt ?? goal.createdAt} />
          </p>
        </div>
      </div>
      <Actions goal={goal} />
    </div>
  );
}

function PullRequest({ status, url, error }: NonNullable<GoalView["pullRequest"]>) {
  // The address is what another program printed.
  if (url?.startsWith("https://")) return <a href={url}>{`${status}: ${url}`}</a>;
  return <>{[status, error ?? url].filter(Boolean).join(": ")}</>;
}

function Overview({ goal }: { goal: GoalView }) {
  return (
    <div class="columns wide">
      <div class="stack">
        {firstLine(goal.text) !== goal.text && (
          <Panel title="The goal in full">
            <LongText text={goal.text} />
          </Panel>
        )}
        {goal.answer && (
          <Panel title="Answer">
            <LongText text={goal.answer} />
          </Panel>
        )}
        <Receipt goal={goal} />
        <Plan subtasks={goal.subtasks} />
        <Timeline goal={goal} />
      </div>
      <div class="stack">
        <Spending goal={goal} />
        <Panel title="Details">
          <Facts
            of={{
              Project: goal.project,
              Branch: goal.branch && <code>{goal.branch}</code>,
              "Pull request": goal.pullRequest && <PullRequest {...goal.pullRequest} />,
              Start: goal.uncommittedStart && "Includes uncommitted work",
              After: goal.after && <a href={`/goals/${goal.after}`}>Goal {goal.after}</a>,
              Schedule: goal.scheduleId && <a href="/schedules">Schedule {goal.scheduleId}</a>,
              Model: goal.model,
              Team: goal.team,
              Attempts: goal.attempts,
              Priority: goal.priority,
              Memory: goal.memory === "control" ? "held out, as the control" : goal.memory,
              Queued: <When time={goal.createdAt} />,
            }}
          />
        </Panel>
      </div>
    </div>
  );
}

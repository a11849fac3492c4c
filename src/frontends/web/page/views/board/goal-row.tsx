import type { GoalCard } from "../../../../../operations/views/board.ts";
import { GoalBadge } from "../../components/indicators.tsx";
import { withoutMarkdown } from "../../components/markdown.tsx";
import { Prose, RelativeTime } from "../../components/text.tsx";
import { baseName, firstLine, formatAmount } from "../../format.ts";

/** In a group the heading gives the status, so the row shows the goal's message instead. */
export function GoalRow({ goal, isGrouped }: { goal: GoalCard; isGrouped?: boolean }) {
  const { id, text, project, status, reason, evidence, message, usage, priority, scheduleId } = goal;

  return (
    <li>
      <div>
        <a class="title" href={`/goals/${id}`}>
          {goal.title ?? firstLine(text)}
        </a>
        {isGrouped && status === "done" && goal.summary && (
          <p class="detail">The model says: {withoutMarkdown(goal.summary)}</p>
        )}
        {isGrouped && (status !== "done" || goal.pullRequest?.untilMerged?.needsYou) && message && (
          <p class="detail">
            <Prose text={message} />
          </p>
        )}
        <p class="meta">
          <span>#{id}</span>
          <span title={project}>{baseName(project)}</span>
          <RelativeTime time={goal.finishedAt ?? goal.createdAt} />
          {usage.modelCalls > 0 && usage.costUsd !== null && <span>{formatAmount(usage.costUsd)}</span>}
          {status === "queued" && priority !== 0 && <span>priority {priority}</span>}
          {scheduleId && <span>scheduled</span>}
        </p>
      </div>
      {(!isGrouped || reason || evidence || goal.interrupted) && <GoalBadge goal={goal} isBrief={isGrouped} />}
    </li>
  );
}

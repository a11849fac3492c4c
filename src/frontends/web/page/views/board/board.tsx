import { formatCount } from "../../../../../base/units.ts";
import type { Board } from "../../../../../operations/views/board.ts";
import { useApi } from "../../api.ts";
import { PageHeading } from "../../components/layout.tsx";
import { Search } from "../../components/navigation.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { formatDateTime, formatSpending } from "../../format.ts";
import { useQuery } from "../../router.ts";
import { GoalList } from "./goal-list.tsx";
import { Group } from "./group.tsx";
import { NewGoalForm } from "./new-goal.tsx";

export function BoardView() {
  const board = useApi<Board>("board");
  const isSearching = Boolean(useQuery().q?.trim());

  return (
    <>
      <PageHeading title="Board" aside={<Search label="Search goals" />}>
        {board.data && spentToday(board.data)}
      </PageHeading>
      {isSearching && <GoalList />}
      {/* Only hidden, so that a goal that is half typed outlasts a search. */}
      <div class="stack" hidden={isSearching}>
        <Loaded from={board}>{(data) => <Groups board={data} />}</Loaded>
      </div>
    </>
  );
}

function spentToday({ today }: Board): string {
  if (!today.modelCalls) return "No model calls today";
  const calls = formatCount(today.modelCalls, "model call");
  if (today.costUsd === null && !today.knownCostUsd) return `${calls} today, at an unknown price`;
  return `${formatSpending(today)} spent today, on ${calls}`;
}

function Groups({ board }: { board: Board }) {
  const group = (name: keyof Board["totals"]) => ({ goals: board[name], total: board.totals[name] });

  return (
    <>
      <NewGoalForm board={board} />
      <Blockers board={board} />
      {board.projects.length ? (
        <div class="columns">
          <div class="stack">
            <Group title="Needs you" status="blocked" empty="Nothing is waiting for you." {...group("needsYou")} />
            <Group title="Ready" status="done" empty="No results to review." {...group("ready")} />
            {board.totals.answered > 0 && <Group title="Answered" status="done" empty="" {...group("answered")} />}
            <Group title="Failed" status="failed" empty="No failures to look at." {...group("failed")} />
          </div>
          <div class="stack">
            <Group title="Running" status="running" empty="Nothing is running." {...group("running")} />
            <Group title="Queued" status="queued" empty="The queue is empty." {...group("waiting")} />
          </div>
        </div>
      ) : (
        <Empty title="No goals yet">
          Say what should be done above, or type <code>goal "fix type errors"</code> in a project. The work happens in a
          copy, and your files change only when you apply a result.
        </Empty>
      )}
    </>
  );
}

/** Shows whatever keeps goals from running. */
function Blockers({ board: { daemon, totals, diskFull, pauses, schedules } }: { board: Board }) {
  const unfinished = daemon.running ? 0 : totals.waiting + totals.running;
  return (
    <>
      {diskFull && <p class="callout bad">The disk is full. Goals go on once there is room.</p>}
      {unfinished > 0 && (
        <p class="callout warn">
          The daemon is stopped, with {formatCount(unfinished, "unfinished goal")}. Start it with{" "}
          <code>goal daemon start</code>.
        </p>
      )}
      {pauses.map(({ provider, resumeAt, why }) => (
        <p key={provider} class="callout warn">
          {provider} is paused until {formatDateTime(resumeAt)}: {why}
        </p>
      ))}
      {schedules
        .filter(({ message }) => message)
        .map(({ id, message }) => (
          <p key={id} class="callout warn">
            <a href="/schedules">Schedule {id}</a> was {message}
          </p>
        ))}
    </>
  );
}

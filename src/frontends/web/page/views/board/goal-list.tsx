import type { GoalView } from "../../../../../operations/views/goal-view.ts";
import { GOAL_STATUSES } from "../../../../../state/queue/goal.ts";
import { PageHeading } from "../../components/layout.tsx";
import { EmptyList, PAGE_SIZE, Pager, Search, Tabs, usePage } from "../../components/navigation.tsx";
import { Loaded } from "../../components/states.tsx";
import { useQuery, withQuery } from "../../router.ts";
import { GoalRow } from "./goal-row.tsx";

export function AllGoalsView() {
  const { q, status = "" } = useQuery();
  return (
    <>
      <PageHeading title="Goals" aside={<Search label="Search goals" />}>
        Of every project, newest first
      </PageHeading>
      <Tabs
        label="Status"
        links={["", ...GOAL_STATUSES].map((each) => [
          each || "all",
          withQuery("/goals", { q, status: each }),
          each === status,
        ])}
      />
      <GoalList />
    </>
  );
}

export function GoalList() {
  const { q, status } = useQuery();
  const page = usePage<GoalView>("goals", { q, status });
  const id = /^#?(\d+)$/.exec(q?.trim() ?? "")?.[1];

  return (
    <Loaded from={page}>
      {(goals) => (
        <>
          {id && <a href={`/goals/${id}`}>Go to goal {id}</a>}
          {goals.length ? (
            <ul class="card rows">
              {goals.slice(0, PAGE_SIZE).map((goal) => (
                <GoalRow key={goal.id} goal={goal} />
              ))}
            </ul>
          ) : (
            <EmptyList title={q ? `No ${status ?? ""} goal has those words` : `No ${status ?? ""} goals`}>
              {q ? (
                "Words are matched by their start, in a goal's text and its project's name."
              ) : (
                <a href={status ? "/goals" : "/"}>{status ? "See all goals" : "Queue one on the board"}</a>
              )}
            </EmptyList>
          )}
          <Pager items={goals} next={{ before: goals[PAGE_SIZE - 1]?.id }} />
        </>
      )}
    </Loaded>
  );
}

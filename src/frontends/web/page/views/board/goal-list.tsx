import type { GoalView } from "../../../../../operations/views/goal-view.ts";
import { GOAL_STATUSES } from "../../../../../state/queue/goal.ts";
import { PageHeading } from "../../components/layout.tsx";
import { PagedList, Search, Tabs } from "../../components/navigation.tsx";
import { Empty } from "../../components/states.tsx";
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
  const id = /^#?(\d+)$/.exec(q?.trim() ?? "")?.[1];
  const empty = q ? (
    <Empty title={`No ${status ?? ""} goal has those words`}>
      Words are matched by their start, in a goal's text and its project's name.
    </Empty>
  ) : (
    <Empty title={`No ${status ?? ""} goals`}>
      <a href={status ? "/goals" : "/"}>{status ? "See all goals" : "Queue one on the board"}</a>
    </Empty>
  );

  return (
    <>
      {id && <a href={`/goals/${id}`}>Go to goal {id}</a>}
      <PagedList<GoalView> path="goals" query={{ q, status }} empty={empty} after={(last) => ({ before: last.id })}>
        {(goals) => (
          <ul class="card rows">
            {goals.map((goal) => (
              <GoalRow key={goal.id} goal={goal} />
            ))}
          </ul>
        )}
      </PagedList>
    </>
  );
}

import { sumSpendingByRole } from "../../state/budgets/spending.ts";
import type { LoggedEvent } from "../../state/trace/event.ts";
import { readEvents, readLatestEvents } from "../../state/trace/log.ts";
import { narrateEvent } from "../../state/trace/narrate.ts";
import { type Caller, requireGoal } from "../caller.ts";

export type TimelineEvent = LoggedEvent & { summary: string };
export type RoleSpending = ReturnType<typeof sumSpendingByRole>[number];

/** A stretch of a goal's log, oldest first: what follows `after`, or else the latest before `before`. */
export function readTimeline(
  caller: Caller,
  id: string,
  { after, before, limit }: { after?: number; before?: number; limit: number },
): TimelineEvent[] {
  const { store } = caller;
  const goalId = requireGoal(caller, id).id;
  const events =
    after === undefined ? readLatestEvents(store, goalId, limit, before) : readEvents(store, goalId, after, limit);
  return events.map((event) => ({ ...event, summary: narrateEvent(event) }));
}

export const readGoalSpending = (caller: Caller, id: string) =>
  sumSpendingByRole(caller.store, requireGoal(caller, id).id);

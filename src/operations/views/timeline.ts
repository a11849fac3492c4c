import { sumSpendingByRole } from "../../state/budgets/spending.ts";
import type { Store } from "../../state/store/store.ts";
import type { LoggedEvent } from "../../state/trace/event.ts";
import { readEvents, readLatestEvents } from "../../state/trace/log.ts";
import { narrateEvent } from "../../state/trace/narrate.ts";
import { requireGoal } from "../goals/lookup.ts";

export type TimelineEvent = LoggedEvent & { summary: string };
export type RoleSpending = ReturnType<typeof sumSpendingByRole>[number];

/** Returns up to `limit` of a goal's events, oldest first: those after `after`, or else the latest before `before`. */
export function readTimeline(
  store: Store,
  id: string,
  { after, before, limit }: { after?: number; before?: number; limit: number },
): TimelineEvent[] {
  const goalId = requireGoal(store, id).id;
  const events =
    after === undefined ? readLatestEvents(store, goalId, limit, before) : readEvents(store, goalId, after, limit);
  return events.map((event) => ({ ...event, summary: narrateEvent(event) }));
}

export const readGoalSpending = (store: Store, id: string) => sumSpendingByRole(store, requireGoal(store, id).id);

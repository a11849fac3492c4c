import type { Store } from "../store/store.ts";
import { toDayNumber } from "./calendar.ts";
import { COUNT_COLUMNS, type OutcomeCounts } from "./counts.ts";

export const GROUPINGS = ["project", "team", "tag", "model"] as const;
export type Grouping = (typeof GROUPINGS)[number];

/** The goals that ended at or after a time, in one project. Null is no bound. */
export interface StatsFilter {
  since: number | null;
  project: string | null;
}

/** The name is empty for goals that have none. Several rows can share their keys, and are then to be summed. */
type NamedCounts = OutcomeCounts & { name: string };

const SUMS = Object.entries(COUNT_COLUMNS)
  .map(([name, column]) => `sum(${column}) AS ${name}`)
  .join(", ");

/** By day, and by whether the goal had memory. */
export const readCountsByDay = (store: Store, filter: StatsFilter) =>
  select<NamedCounts & { day: number }>(store, filter, "memory", "name, day", "name, day");

export function readCountsBy(store: Store, filter: StatsFilter, grouping: Grouping): NamedCounts[] {
  // Every sum is kept by project, so any facet that lists a goal once will do.
  if (grouping === "project") return select(store, filter, "memory", "project AS name", "project");
  return select(store, filter, grouping, "name", "name");
}

function select<Row>(
  store: Store,
  { since, project }: StatsFilter,
  facet: string,
  columns: string,
  keys: string,
): Row[] {
  const values = { facet, project, since, firstDay: since === null ? -1 : toDayNumber(since) };
  const from = (table: string, condition: string) =>
    store
      .sql<Row>(
        `SELECT ${columns}, ${SUMS} FROM ${table}
         WHERE facet = :facet AND (:project IS NULL OR project = :project) AND ${condition}
         GROUP BY ${keys} HAVING sum(done + failed + cancelled + already_met) > 0`,
      )
      .all(values);

  // Only a part of the first day may count, so that one is summed from its goals.
  return [
    ...from("outcome_facets", "day = :firstDay AND ended_at >= :since"),
    ...from("outcome_days", "day > :firstDay"),
  ];
}

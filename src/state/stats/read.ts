import type { Store } from "../store/store.ts";
import { toDayNumber } from "./calendar.ts";
import { COUNT_COLUMNS, type OutcomeCounts } from "./counts.ts";

export const GROUPINGS = ["project", "team", "tag", "model", "rung"] as const;
export type Grouping = (typeof GROUPINGS)[number];

/** Selects the goals that ended at or after `since` in one project. Null means no restriction. */
export interface StatsFilter {
  since: number | null;
  project: string | null;
}

/** The name is a team, tag or the like, and is empty for goals without one. Rows with the same name must be summed. */
type NamedCounts = OutcomeCounts & { name: string };

const SUMS = Object.entries(COUNT_COLUMNS)
  .map(([name, column]) => `sum(${column}) AS ${name}`)
  .join(", ");

/** By day, and by whether the goal had memory. */
export const readCountsByDay = (store: Store, filter: StatsFilter) =>
  select<NamedCounts & { day: number }>(store, filter, "memory", "name, day", "name, day");

export function readCountsBy(store: Store, filter: StatsFilter, grouping: Grouping): NamedCounts[] {
  // The `memory` facet lists each goal exactly once, so it can be summed by project.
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

  // `since` may fall in the middle of the first day, so that day is summed from its goals instead of the daily totals.
  return [
    ...from("outcome_facets", "day = :firstDay AND ended_at >= :since"),
    ...from("outcome_days", "day > :firstDay"),
  ];
}

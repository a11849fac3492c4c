import { groupBy } from "../../base/group-by.ts";
import type { Store } from "../store/store.ts";
import { choosePeriod, formatDay, listPeriodStarts, type Period, startOfPeriod, toDayNumber } from "./calendar.ts";
import { sumCounts } from "./counts.ts";
import { compareMemory, computeFigures } from "./figures.ts";
import { type Grouping, readCountsBy, readCountsByDay, type StatsFilter } from "./read.ts";

/** The overall figures, the figures of each period up to today, and the comparison of memory with the control group. */
export function computeTrends(store: Store, filter: StatsFilter, requestedPeriod?: Period) {
  const rows = readCountsByDay(store, filter);
  const days = [...new Set(rows.map(({ day }) => day))];
  const [first, last] = [Math.min(...days), Math.max(...days, toDayNumber(Date.now()))];
  const period = requestedPeriod ?? choosePeriod(last - first + 1);

  const buckets = groupBy(rows, ({ day }) => startOfPeriod(period, day));
  const starts = rows.length ? listPeriodStarts(period, first, last) : [];
  const figuresFor = (wanted: string) => computeFigures(sumCounts(rows.filter(({ name }) => name === wanted)));

  return {
    ...computeFigures(sumCounts(rows)),
    period,
    buckets: starts.map((start) => ({ start: formatDay(start), ...computeFigures(sumCounts(buckets.get(start))) })),
    memory: compareMemory(figuresFor("on"), figuresFor("control")),
  };
}

/** Figures by group, the largest first. A goal counts under each of its tags. Goals in no group have the name null. */
export function computeGroups(store: Store, filter: StatsFilter, grouping: Grouping) {
  return [...groupBy(readCountsBy(store, filter, grouping), ({ name }) => name)]
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .map(([name, rows]) => ({ name: name || null, ...computeFigures(sumCounts(rows)) }))
    .sort((one, other) => other.goals - one.goals);
}

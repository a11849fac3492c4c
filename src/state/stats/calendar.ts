// A day is a local date, stored as the number of days since 1970-01-01. Such numbers are unaffected by daylight saving.

export const PERIODS = ["day", "week", "month"] as const;
export type Period = (typeof PERIODS)[number];

const DAY_MS = 86_400_000;

const toDate = (day: number) => new Date(day * DAY_MS);

export function toDayNumber(time: number): number {
  const date = new Date(time);
  return Date.UTC(date.getFullYear(), date.getMonth(), date.getDate()) / DAY_MS;
}

/** Formats a day as in `2026-03-09`. */
export const formatDay = (day: number) => toDate(day).toISOString().slice(0, 10);

/** The first day of the period that holds this one. Weeks start on Monday. */
export function startOfPeriod(period: Period, day: number): number {
  if (period === "month") return day - (toDate(day).getUTCDate() - 1);
  return period === "week" ? day - ((toDate(day).getUTCDay() + 6) % 7) : day;
}

/** The first day of each period that these days touch. */
export function listPeriodStarts(period: Period, first: number, last: number): number[] {
  const maxDays = { day: 1, week: 7, month: 31 }[period];
  const starts = [];
  for (let start = startOfPeriod(period, first); start <= last; start = startOfPeriod(period, start + maxDays))
    starts.push(start);
  return starts;
}

/** The shortest period for which a chart of this many days fits on a screen. */
export function choosePeriod(days: number): Period {
  if (days <= 15) return "day";
  return days <= 16 * 7 ? "week" : "month";
}

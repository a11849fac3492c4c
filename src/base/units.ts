// Formats durations, counts, amounts and times for people. parse-units.ts reads them.
import prettyMs from "pretty-ms";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;

/** Node's timers overflow at 24.8 days. */
export const MAX_TIMER_MS = 24 * DAY_MS;

/** Shows the largest unit and the one below it, as in `450ms`, `1m1s` and `2d3h`. */
export function formatDuration(milliseconds: number): string {
  if (!Number.isFinite(milliseconds)) return "";
  if (milliseconds < 950) return `${Math.round(milliseconds)}ms`;

  const rounded = Math.round(milliseconds / 1000) * 1000;
  const precision = rounded >= DAY_MS ? HOUR_MS : rounded >= HOUR_MS ? MINUTE_MS : 1000;
  return prettyMs(rounded - (rounded % precision), { hideYear: true }).replace(" ", "");
}

/** A small amount gets as many decimals as it needs to differ from zero. */
export const formatDollars = (amount: number) =>
  `$${amount.toFixed(amount > 0 && amount < 0.1 ? Math.min(12, Math.max(4, -Math.floor(Math.log10(amount)))) : 2)}`;

// Adds thousands separators. It avoids `toLocaleString`, whose first call in a process takes 10 ms.
const groupThousands = (count: number) => String(count).replace(/(?<!\.\d*)\B(?=(\d{3})+\b)/g, ",");

export const formatCost = (costUsd: number | null) => (costUsd === null ? "cost unknown" : formatDollars(costUsd));

export const formatCount = (count: number, noun: string, plural = `${noun}s`) =>
  `${groupThousands(count)} ${count === 1 ? noun : plural}`;

/** Gives "subtask 3" or "subtasks 3, 4". */
export const formatNounList = (noun: string, items: (string | number)[]) =>
  `${noun}${items.length > 1 ? "s" : ""} ${items.join(", ")}`;

/** Formats a difference between two fractions as percentage points. */
export const formatPoints = (fraction: number) => formatCount(Number((fraction * 100).toFixed(1)), "point");

/** The format of every time in JSON output. */
export function toIsoTime(time: number): string;
export function toIsoTime(time: number | null): string | null;
export function toIsoTime(time: number | null): string | null {
  return time === null ? null : new Date(time).toISOString();
}

/** Formats a local time, with the date unless it is today. */
export function formatTime(time: number): string {
  const date = new Date(time);
  const clock = date.toTimeString().slice(0, 8);
  return date.toDateString() === new Date().toDateString() ? clock : `${date.toDateString().slice(0, 10)} ${clock}`;
}

/** A fraction as a whole percentage. Only exactly 0 and 1 give 0 and 100: one failure in a thousand is not 100%. */
export const toPercent = (share: number) =>
  share > 0 && share < 1 ? Math.min(99, Math.max(1, Math.round(share * 100))) : share * 100;

/** Keeps whole numbers whole, and rounds others to six digits. */
export const formatNumber = (value: number) => String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));

import { foldName } from "./suggest.ts";
import { UserError } from "./user-error.ts";

const UNITS: [RegExp, number][] = [
  [/^(ms|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
  [/^(w|weeks?)$/, 604_800_000],
];

/** Node's timers overflow at 24.8 days. */
export const LONGEST_TIMER_MS = 24 * 86_400_000;

/** No amount is this long, and the patterns below would take minutes on a page of digits. */
const LONGEST_AMOUNT = 100;

function tidy(value: unknown): string {
  const text = typeof value === "object" ? "" : String(value).normalize("NFKC").trim().toLowerCase();
  return text.length > LONGEST_AMOUNT ? "" : text;
}

const refuse = (value: unknown, expected: string) => new UserError(`${JSON.stringify(value)} is not ${expected}`);

const DURATION_PART = /(\d+(?:\.\d+)?)\s*([a-z]+)\s*/g;

/** Milliseconds. A bare number is refused, since it could mean seconds or minutes. */
export function parseDuration(value: unknown, longest = LONGEST_TIMER_MS): number {
  refuseAmbiguousMinutes(value, /(\d+(?:\.\d+)?)\s*M(?![a-zA-Z])/);

  let total = 0;
  const rest = tidy(value).replace(DURATION_PART, (_, amount: string, unit: string) => {
    if (/^(mos?|mon|months?|y|yrs?|years?)$/.test(unit))
      throw refuse(value, "a fixed length of time. Write months and years in days, such as 30d or 365d");
    total += Number(amount) * (UNITS.find(([names]) => names.test(unit))?.[1] ?? Number.NaN);
    return "";
  });
  if (rest || !(total >= 1)) throw refuse(value, "a duration with a unit, such as 90s, 30min, 1h30m or 7d");
  if (total > longest) throw refuse(value, `within the limit of ${formatDuration(longest)}`);
  return Math.round(total);
}

/** How long data is kept, in milliseconds. Months are as likely as minutes here, so a lower-case `m` is refused too. */
export function parseRetention(value: unknown): number {
  refuseAmbiguousMinutes(value, /(\d+(?:\.\d+)?)\s*m(?![a-z])/i);
  return parseDuration(value, Number.MAX_SAFE_INTEGER);
}

/** Beside hours or seconds, as in `1H30M`, the letter can only mean minutes. */
function refuseAmbiguousMinutes(value: unknown, ambiguous: RegExp): void {
  const text = tidy(value);
  if (!text || /\d\s*[hs]/.test(text)) return;

  const [, amount] = ambiguous.exec(String(value).normalize("NFKC")) ?? [];
  if (!amount) return;
  const days = Number((Number(amount) * 30).toFixed(2));
  throw new UserError(
    `${JSON.stringify(value)} could mean minutes or months. Write ${amount}min for minutes, or ${days}d for months`,
  );
}

const EXPONENTS: Record<string, number> = { k: 3, m: 6 };

/** `500.000` is half a million in much of the world, and `1,5` is one and a half. */
function refuseAmbiguousSeparator(value: unknown): void {
  const [number] = /(?<![\d.,])([1-9]\d{0,2}(\.\d{3})+|\d+,\d{1,2})(?![\d.,])/.exec(tidy(value)) ?? [];
  if (!number) return;
  const cure = number.includes(",")
    ? `Use a decimal point, as in ${number.replace(",", ".")}`
    : `Write ${number.replaceAll(".", "")} for thousands, or use at most two decimals`;
  throw new UserError(`${JSON.stringify(value)} could be read in two ways. ${cure}`);
}

/** A whole number of at least 1: `50000`, `50,000`, `50_000`, `50k`, `5e4`. */
export function parseCount(value: unknown): number {
  refuseAmbiguousSeparator(value);
  const [, digits, scale = "", exponent = 0] =
    /^(\d{1,3}(?:[,_ ]\d{3})+|\d+(?:\.\d{1,2})?)(?:([km])|e\+?(\d+))?$/.exec(tidy(value)) ?? [];
  const count = Number(`${digits?.replace(/[,_ ]/g, "")}e${EXPONENTS[scale] ?? exponent}`);
  if (!Number.isSafeInteger(count) || count < 1) throw refuse(value, "a whole number of 1 or more");
  return count;
}

const dollarsIn = (value: unknown) =>
  Number(/^(?:us\$|\$|usd)?\s*((?:\d*\.)?\d+(?:e[+-]?\d\d?)?)\s*(?:\$|usd)?$/.exec(tidy(value))?.[1]);

/** US dollars above zero: `2`, `$2`, `0.50 USD`. */
export function parseDollars(value: unknown): number {
  refuseAmbiguousSeparator(value);
  const amount = dollarsIn(value);
  if (!(amount > 0)) throw refuse(value, "an amount of US dollars above zero, such as 2 or 0.50");
  return amount;
}

/** US dollars for a million tokens. A price may be zero, and often has three decimals. */
export function parsePrice(value: unknown): number {
  const amount = dollarsIn(value);
  if (!(amount >= 0)) throw refuse(value, "an amount of US dollars, such as 3 or 0.25");
  return amount;
}

/** From `5%` or `0.05`. */
export function parseShare(value: unknown): number {
  const [, digits, percent] = /^(\d*\.?\d+) ?(%?)$/.exec(tidy(value)) ?? [];
  const share = Number(digits) / (percent ? 100 : 1);
  if (!(share <= (percent ? Number.POSITIVE_INFINITY : 1))) throw refuse(value, "a share, such as 5% or 0.05");
  return share;
}

export function parseSwitch(value: unknown): boolean {
  if (/^(true|yes|on)$/.test(tidy(value))) return true;
  if (/^(false|no|off)$/.test(tidy(value))) return false;
  throw refuse(value, "true or false");
}

export function parseChoice<const Choice extends string>(value: unknown, choices: readonly Choice[]): Choice {
  const choice = choices.find((candidate) => foldName(candidate) === foldName(tidy(value)));
  if (!choice) throw refuse(value, `one of ${choices.join(", ")}`);
  return choice;
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 950) return `${Math.round(milliseconds)}ms`;

  const seconds = Math.round(milliseconds / 1000);
  const parts = [
    [Math.floor(seconds / 86_400), "d"],
    [Math.floor(seconds / 3600) % 24, "h"],
    [Math.floor(seconds / 60) % 60, "m"],
    [seconds % 60, "s"],
  ] as const;
  const first = parts.findIndex(([amount]) => amount > 0);
  return parts
    .slice(first, first + 2)
    .map(([amount, unit]) => (amount ? amount + unit : ""))
    .join("");
}

export const formatDollars = (amount: number) => `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;

// The first `toLocaleString` of a process takes 10 ms.
const grouped = (count: number) => String(count).replace(/(?<!\.\d*)\B(?=(\d{3})+\b)/g, ",");

export const formatCost = (costUsd: number | null) => (costUsd === null ? "cost unknown" : formatDollars(costUsd));

export const counted = (count: number, noun: string, plural = `${noun}s`) =>
  `${grouped(count)} ${count === 1 ? noun : plural}`;

/** `goal 3`, or `goals 3, 4`. */
export const listed = (noun: string, items: (string | number)[]) =>
  `${noun}${items.length > 1 ? "s" : ""} ${items.join(", ")}`;

/** A difference between two shares, in percentage points. */
export const formatPoints = (share: number) => counted(Number((share * 100).toFixed(1)), "point");

/** How every time is written in JSON. */
export function isoTime(time: number): string;
export function isoTime(time: number | null): string | null;
export function isoTime(time: number | null): string | null {
  return time === null ? null : new Date(time).toISOString();
}

/** A time on this machine's clock, with the date unless it is today. */
export function formatTime(time: number): string {
  const date = new Date(time);
  const clock = date.toTimeString().slice(0, 8);
  return date.toDateString() === new Date().toDateString() ? clock : `${date.toDateString().slice(0, 10)} ${clock}`;
}

// Reads the durations, counts and amounts that people write in options and settings. Each parser throws a `UserError`.
import ms, { type StringValue } from "ms";
import { UserError } from "./errors.ts";
import { normalizeName } from "./suggest.ts";
import { formatDuration, MAX_TIMER_MS } from "./units.ts";

/** No real value is longer, and the patterns below would take minutes on a page of digits. */
const MAX_INPUT_LENGTH = 100;

function normalizeInput(value: unknown): string {
  const text = typeof value === "object" ? "" : String(value).normalize("NFKC").trim().toLowerCase();
  return text.length > MAX_INPUT_LENGTH ? "" : text;
}

const invalidValue = (value: unknown, expected: string) => new UserError(`${JSON.stringify(value)} is not ${expected}`);

const DURATION_PART = /(\d+(?:\.\d+)?)\s*(?!msec)([a-z]+)\s*/g;

/** Parses `90s` or `1h 30m` into milliseconds. A bare number is refused, since it could mean seconds or minutes. */
export function parseDuration(value: unknown, maxMs = MAX_TIMER_MS): number {
  refuseAmbiguousMinutes(value, /(\d+(?:\.\d+)?)\s*M(?![a-zA-Z])/);

  const text = normalizeInput(value);
  const parts = [...text.matchAll(DURATION_PART)];
  if (parts.some(([, , unit = ""]) => /^(mos?|mon|months?|y|yrs?|years?)$/.test(unit)))
    throw invalidValue(value, "a fixed length of time. Write months and years in days, such as 30d or 365d");

  // `ms` gives undefined for an unknown unit, which makes the total NaN.
  const total = parts.reduce((sum, [, amount, unit]) => sum + ms(`${amount}${unit}` as StringValue), 0);
  if (text.replace(DURATION_PART, "") || !(total >= 1))
    throw invalidValue(value, "a duration with a unit, such as 90s, 30min, 1h30m or 7d");
  if (total > maxMs) throw invalidValue(value, `within the limit of ${formatDuration(maxMs)}`);
  return Math.round(total);
}

/** Parses how long data is kept, in milliseconds. `6m` could well mean months here, so it is refused. */
export function parseRetention(value: unknown): number {
  refuseAmbiguousMinutes(value, /(\d+(?:\.\d+)?)\s*m(?![a-z])/i);
  return parseDuration(value, Number.MAX_SAFE_INTEGER);
}

/** Throws if the letter M could mean minutes or months. Next to hours or seconds, as in `1H30M`, it means minutes. */
function refuseAmbiguousMinutes(value: unknown, ambiguous: RegExp): void {
  const text = normalizeInput(value);
  if (!text || /\d\s*[hs]/.test(text)) return;

  const [, amount] = ambiguous.exec(String(value).normalize("NFKC")) ?? [];
  if (!amount) return;
  const days = Number((Number(amount) * 30).toFixed(2));
  throw new UserError(
    `${JSON.stringify(value)} could mean minutes or months. Write ${amount}min for minutes, or ${days}d for months`,
  );
}

const EXPONENTS: Record<string, number> = { k: 3, m: 6 };

/**
 * Throws if a separator has two readings: in much of the world `500.000` is half a million, and `1,5` is one and a
 * half.
 */
function refuseAmbiguousSeparator(value: unknown): void {
  const [number] = /(?<![\d.,])([1-9]\d{0,2}(\.\d{3})+|\d+,\d{1,2})(?![\d.,])/.exec(normalizeInput(value)) ?? [];
  if (!number) return;
  const advice = number.includes(",")
    ? `Use a decimal point, as in ${number.replace(",", ".")}`
    : `Write ${number.replaceAll(".", "")} for thousands, or use at most two decimals`;
  throw new UserError(`${JSON.stringify(value)} could be read in two ways. ${advice}`);
}

/** A whole number of at least 1: `50000`, `50,000`, `50_000`, `50k`, `5e4`. */
export function parseCount(value: unknown): number {
  refuseAmbiguousSeparator(value);
  const [, digits, scale = "", exponent = 0] =
    /^(\d{1,3}(?:[,_ ]\d{3})+|\d+(?:\.\d{1,2})?)(?:([km])|e\+?(\d+))?$/.exec(normalizeInput(value)) ?? [];
  const count = Number(`${digits?.replace(/[,_ ]/g, "")}e${EXPONENTS[scale] ?? exponent}`);
  if (!Number.isSafeInteger(count) || count < 1) throw invalidValue(value, "a whole number of 1 or more");
  return count;
}

const readDollars = (value: unknown) =>
  Number(/^(?:us\$|\$|usd)?\s*((?:\d*\.)?\d+(?:e[+-]?\d\d?)?)\s*(?:\$|usd)?$/.exec(normalizeInput(value))?.[1]);

/** US dollars above zero: `2`, `$2`, `0.50 USD`. */
export function parseDollars(value: unknown): number {
  refuseAmbiguousSeparator(value);
  const amount = readDollars(value);
  if (!(amount > 0)) throw invalidValue(value, "an amount of US dollars above zero, such as 2 or 0.50");
  return amount;
}

/** US dollars for a million tokens. A price may be zero, and often has three decimals. */
export function parsePrice(value: unknown): number {
  const amount = readDollars(value);
  if (!(amount >= 0)) throw invalidValue(value, "an amount of US dollars, such as 3 or 0.25");
  return amount;
}

/** Parses `5%` or `0.05` into 0.05. */
export function parseFraction(value: unknown): number {
  const [, digits, percent] = /^(\d*\.?\d+) ?(%?)$/.exec(normalizeInput(value)) ?? [];
  const fraction = Number(digits) / (percent ? 100 : 1);
  if (!(fraction <= (percent ? Number.POSITIVE_INFINITY : 1))) throw invalidValue(value, "a share, such as 5% or 0.05");
  return fraction;
}

export function parseBoolean(value: unknown): boolean {
  if (/^(true|yes|on)$/.test(normalizeInput(value))) return true;
  if (/^(false|no|off)$/.test(normalizeInput(value))) return false;
  throw invalidValue(value, "true or false");
}

export function parseChoice<const Choice extends string>(value: unknown, choices: readonly Choice[]): Choice {
  const choice = choices.find((candidate) => normalizeName(candidate) === normalizeName(normalizeInput(value)));
  if (!choice) throw invalidValue(value, `one of ${choices.join(", ")}`);
  return choice;
}

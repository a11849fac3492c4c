import { Cron, CronDate } from "croner";
import { UserError } from "../../base/errors.ts";
import { formatCount } from "../../base/units.ts";

export interface CronTiming {
  expression: string;
  timezone: string;
}

const LONG_NAME = /\b(mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)[a-z]+\b/gi;
/** The first and last value of each field, seconds first. */
const RANGES = [
  [0, 59],
  [0, 59],
  [0, 23],
  [1, 31],
  [1, 12],
  [0, 6],
] as const;
const NICKNAMES = ["@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually"];
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;
const USAGE_HINT =
  'Give five fields (minute, hour, day, month, weekday), such as "0 9 * * mon-fri", or six with seconds first';

/** Validates a cron expression and a time zone. croner alone accepts an unknown zone and dates such as 31 February. */
export function parseTiming(given: string, zone: string | undefined): CronTiming {
  const timing = { expression: given.normalize("NFKC").trim().replace(/\s+/g, " "), timezone: parseTimezone(zone) };
  const refuse = (why: string) =>
    new UserError(`"${timing.expression.slice(0, 100)}" is not a schedule: ${why}. ${USAGE_HINT}.`);

  const count = timing.expression.split(" ").length;
  if (timing.expression.length > 1000) throw refuse("it is longer than the limit of 1,000 characters");
  if (/^@reboot$/i.test(timing.expression)) throw refuse("it names no time");
  const foreign = explainForeignSyntax(timing.expression);
  if (foreign) throw refuse(foreign);
  if (timing.expression.includes(":")) throw refuse("a field cannot hold a colon");
  const isNickname = NICKNAMES.includes(timing.expression.toLowerCase());
  if (/^@\w+$/.test(timing.expression) && !isNickname) throw refuse(`the names are ${NICKNAMES.join(", ")}`);
  if (count !== 5 && count !== 6 && !isNickname) throw refuse(`it has ${formatCount(count, "field")}`);

  let next: number | undefined;
  try {
    [next] = slotsAfter(timing, Date.now());
  } catch (error) {
    throw refuse(error instanceof Error ? error.message.replace(/^Cron\w+: |\.$/g, "") : String(error));
  }
  if (next === undefined) throw refuse("that day never comes");
  return timing;
}

/** Explains why an expression looks written for another scheduler, whose fields differ. Undefined if it does not. */
export function explainForeignSyntax(expression: string): string | undefined {
  const fields = expression.split(" ");
  if (/^(cron|rate|at) ?\(/i.test(expression))
    return "it is in the syntax of EventBridge, whose sixth field is the year and whose Sunday is 1";
  if (/^(cron_)?tz=/i.test(expression)) return "the time zone goes in --tz, or under `tz` in a goal file";
  if (expression.includes("?"))
    return "`?` belongs to Quartz and EventBridge, which order the fields and number the weekdays differently. Write * for it, name the weekdays, and leave out any year";
  if (fields.length > 5 && /^\d{4}/.test(fields.at(-1) ?? "")) return "it ends in a year, which has to be left out";
  return undefined;
}

function parseTimezone(zone: string | undefined): string {
  const given = zone?.trim().replaceAll(" ", "_");
  // Node takes BST for Dhaka, IST for India and EST for a zone with no summer time.
  if (given && /^(?!utc|gmt|uct)[a-z]{3}$/i.test(given))
    throw new UserError(
      `"${zone}" is an abbreviation, which can stand for several time zones. Give a name such as Europe/London, America/New_York or UTC.`,
    );

  try {
    const known = new Intl.DateTimeFormat("en", { timeZone: given }).resolvedOptions().timeZone;
    // Some zones resolve to an older name, so the name that the user gave is kept.
    return given?.includes("/") && given.toLowerCase() !== known.toLowerCase() ? given : (known ?? "UTC");
  } catch {
    throw new UserError(`"${zone}" is not a time zone. Give a name such as Europe/Paris or UTC.`);
  }
}

/** Parses an ISO date or time. One without an offset is taken to be in `timezone`. */
export function parseTime(given: string, timezone: string): number {
  const [, day, clock = "00:00", offset] = ISO_TIME.exec(given.trim()) ?? [];
  const time = Date.parse(`${day}T${clock}${offset ?? "Z"}`);
  // Date.parse takes 31 February for 3 March.
  if (!day || Number.isNaN(time) || !new Date(day).toISOString().startsWith(day))
    throw new UserError(`"${given}" is not an ISO time, such as 2027-01-31T09:00:00Z`);
  return offset ? time : new CronDate(new Date(time).toISOString().slice(0, 19), timezone).getTime();
}

/** The times at which a schedule is due, strictly after `from`. */
export function* slotsAfter(timing: CronTiming, from: number): Generator<number> {
  const cron = compile(timing);
  for (let next = cron.nextRun(new Date(from)); next; next = cron.nextRun(next)) yield next.getTime();
}

export function nextSlots(timing: CronTiming, from: number, count: number): number[] {
  const slots: number[] = [];
  for (const slot of slotsAfter(timing, from)) if (slots.push(slot) >= count) break;
  return slots;
}

/** Builds a croner schedule, adjusted where croner would read the expression differently from crontab. */
function compile({ expression, timezone }: CronTiming): Cron {
  const given = expression.toLowerCase().replace(LONG_NAME, "$1").split(" ");
  const fields = given.map((field, index) => {
    const [first, last] = RANGES[index + 6 - given.length] ?? RANGES[0];
    return Number(/^\*\/(\d+)$/.exec(field)?.[1]) > last - first ? String(first) : field;
  });

  // Day and weekday are alternatives, unless one of them starts with a star.
  const domAndDow = [given.at(-3), given.at(-1)].some((field) => field?.startsWith("*"));
  return new Cron(fields.join(" "), { timezone, domAndDow, sloppyRanges: true });
}

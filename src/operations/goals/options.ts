import { toNameList, toPathList } from "../../base/config/lists.ts";
import { PERMISSION_MODES } from "../../base/config/permission-rule.ts";
import { UserError } from "../../base/errors.ts";
import { parseBoolean, parseChoice, parseCount, parseDollars, parseDuration } from "../../base/parse-units.ts";
import { didYouMean, normalizeName } from "../../base/suggest.ts";

const PRIORITIES: Record<string, number> = { low: -10, normal: 0, high: 10, urgent: 20 };
const MAX_OPTION_LENGTH = 100_000;

export function parsePriority(value: unknown): number {
  const word = typeof value === "object" ? "" : String(value).trim().toLowerCase();
  if (Object.hasOwn(PRIORITIES, word)) return PRIORITIES[word] ?? 0;
  if (/^[+-]?\d{1,9}$/.test(word)) return Number(word);
  throw new UserError(`${JSON.stringify(value)} is not a whole number, low, normal, high or urgent`);
}

export function parseText(value: unknown): string {
  if (typeof value === "object") throw new UserError("this must be text; put it in quotes");
  const trimmed = String(value).trim();
  if (!trimmed) throw new UserError("this must not be empty");
  if (trimmed.length > MAX_OPTION_LENGTH) throw new UserError("this is longer than the limit of 100,000 characters");
  return trimmed;
}

export const parseTexts = (value: unknown) => [value].flat().map(parseText);

function parseTarget(value: unknown): number {
  const text = parseText(value);
  if (/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,2})?$/i.test(text)) return Number(text);
  throw new UserError(`${JSON.stringify(value)} is not a number. Write it without a unit or commas, such as 1234.5`);
}

/** The parser of each goal option. Every front end and goal file uses these. */
const PARSERS = {
  priority: parsePriority,
  until: parseTexts,
  check: parseTexts,
  minimize: parseText,
  maximize: parseText,
  target: parseTarget,
  run: parseText,
  executor: parseText,
  team: parseText,
  label: (value: unknown) => parseText(value).toLowerCase(),
  tag: (value: unknown) => parseTexts(toNameList(value)).map((tag) => tag.toLowerCase()),
  plan: (value: unknown) => parseChoice(value, ["auto", "always", "never", "review"]),
  network: parseBoolean,
  mode: (value: unknown) => parseChoice(value, PERMISSION_MODES),
  after: parseText,
  key: parseText,
  model: parseText,
  attempts: parseCount,
  maxSteps: parseCount,
  maxToolCalls: parseCount,
  maxTokens: parseCount,
  maxCost: parseDollars,
  timeout: (value: unknown) => parseDuration(value),
  allowEdit: (value: unknown) => parseTexts(toPathList(value)),
  require: (value: unknown) => parseChoice(value, ["proven", "checked"]),
  review: parseBoolean,
  clean: parseBoolean,
  pr: parseBoolean,
  untilMerged: parseBoolean,
  rounds: parseCount,
  cache: parseBoolean,
  memory: parseBoolean,
};

type OptionName = keyof typeof PARSERS;
export type GoalOptions = { [Key in OptionName]?: ReturnType<(typeof PARSERS)[Key]> };

export const OPTION_NAMES = Object.keys(PARSERS) as OptionName[];
const NEGATABLE = ["cache", "memory", "review"] as const;
const toKebabCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
const flagError = (name: string, problem: string) => new UserError(`--${toKebabCase(name)}: ${problem}`);

/** Parses a flag that is not a goal option, if it was given. The error names the flag. */
export function parseFlag<Value>(name: string, given: string | undefined, parse: (given: string) => Value) {
  try {
    return given === undefined ? undefined : parse(given);
  } catch (error) {
    throw error instanceof UserError ? flagError(name, `${error.message}.`) : error;
  }
}

export function parseGoalOptions(
  given: Record<string, unknown>,
  { errorAt = flagError, others = [] as string[] } = {},
): GoalOptions {
  const entries = Object.entries(given).filter(([, value]) => value !== undefined && value !== null);
  const parsed = entries.map(([key, value]) => {
    const negated = NEGATABLE.find((name) => normalizeName(key) === `no${name}`);
    if (negated)
      return [negated, !parseGoalOptions({ [negated]: value }, { errorAt: (_, why) => errorAt(key, why) })[negated]];

    const name = OPTION_NAMES.find((known) => normalizeName(known) === normalizeName(key));
    if (!name)
      throw errorAt(
        key,
        `this is not an option. ${didYouMean(key, [...OPTION_NAMES.map(toKebabCase), ...NEGATABLE.map((each) => `no-${each}`), ...others])}`,
      );
    try {
      return [name, PARSERS[name](value)];
    } catch (error) {
      throw error instanceof UserError ? errorAt(key, `${error.message}.`) : error;
    }
  });

  const repeated = parsed.findIndex(([name], index) => parsed.findIndex(([other]) => other === name) < index);
  if (repeated >= 0) throw errorAt(entries[repeated]?.[0] ?? "", "this option is set twice. Keep one of the two.");
  return Object.fromEntries(parsed);
}

export function pickLimits({ attempts, maxSteps, maxToolCalls, maxTokens, maxCost, timeout }: GoalOptions) {
  const limits = Object.entries({ attempts, maxSteps, maxToolCalls, maxTokens, maxCost, timeout });
  return Object.fromEntries(limits.filter(([, value]) => value !== undefined));
}

import { namesIn, pathsIn } from "../config/lists.ts";
import { MODES } from "../config/rule.ts";
import { foldName, suggest } from "../config/suggest.ts";
import { parseChoice, parseCount, parseDollars, parseDuration, parseSwitch } from "../config/units.ts";
import { UserError } from "../config/user-error.ts";

const PRIORITIES: Record<string, number> = { low: -10, normal: 0, high: 10, urgent: 20 };
const LONGEST_COMMAND = 100_000;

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
  if (trimmed.length > LONGEST_COMMAND) throw new UserError("this is longer than the limit of 100,000 characters");
  return trimmed;
}

export const parseTexts = (value: unknown) => [value].flat().map(parseText);

/** Every option of a goal, whichever door it comes through. */
const PARSERS = {
  priority: parsePriority,
  until: parseTexts,
  check: parseTexts,
  run: parseText,
  executor: parseText,
  team: parseText,
  label: (value: unknown) => parseText(value).toLowerCase(),
  tag: (value: unknown) => parseTexts(namesIn(value)).map((tag) => tag.toLowerCase()),
  plan: (value: unknown) => parseChoice(value, ["auto", "always", "never", "review"]),
  network: parseSwitch,
  mode: (value: unknown) => parseChoice(value, MODES),
  after: parseText,
  key: parseText,
  model: parseText,
  attempts: parseCount,
  maxSteps: parseCount,
  maxToolCalls: parseCount,
  maxTokens: parseCount,
  maxCost: parseDollars,
  timeout: (value: unknown) => parseDuration(value),
  allowEdit: (value: unknown) => parseTexts(pathsIn(value)),
  require: (value: unknown) => parseChoice(value, ["proven", "checked"]),
  review: parseSwitch,
  clean: parseSwitch,
  pr: parseSwitch,
  cache: parseSwitch,
  memory: parseSwitch,
};

type Name = keyof typeof PARSERS;
export type GoalOptions = { [Key in Name]?: ReturnType<(typeof PARSERS)[Key]> };

export const OPTION_NAMES = Object.keys(PARSERS) as Name[];
const NEGATABLE = ["cache", "memory", "review"] as const;
const dashed = (name: string) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
const flagError = (name: string, problem: string) => new UserError(`--${dashed(name)}: ${problem}`);

/** The value of a flag that is no goal option, if it was given. A refusal names the flag. */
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
    const negated = NEGATABLE.find((name) => foldName(key) === `no${name}`);
    if (negated)
      return [negated, !parseGoalOptions({ [negated]: value }, { errorAt: (_, why) => errorAt(key, why) })[negated]];

    const name = OPTION_NAMES.find((known) => foldName(known) === foldName(key));
    if (!name)
      throw errorAt(
        key,
        `this is not an option. ${suggest(key, [...OPTION_NAMES.map(dashed), ...NEGATABLE.map((each) => `no-${each}`), ...others])}`,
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

export function limitsIn({ attempts, maxSteps, maxToolCalls, maxTokens, maxCost, timeout }: GoalOptions) {
  const limits = Object.entries({ attempts, maxSteps, maxToolCalls, maxTokens, maxCost, timeout });
  return Object.fromEntries(limits.filter(([, value]) => value !== undefined));
}

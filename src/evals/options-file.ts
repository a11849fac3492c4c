import { UserError } from "../base/errors.ts";
import { normalizeName } from "../base/suggest.ts";
import { readTextFile } from "../base/text-file.ts";
import { parseYaml } from "../base/yaml.ts";
import { parseGoalOptions } from "../operations/goals/options.ts";

type Parsers = Record<string, (value: unknown) => unknown>;

/** A YAML file of goal options, with some keys of its own. */
export function readOptionsFile<Own extends Parsers>(file: string, parsers: Own) {
  const yaml = parseYaml(readTextFile(file), file);
  const value = yaml.value ?? {};
  if (typeof value !== "object" || Array.isArray(value)) throw yaml.errorAt([], "it must hold `key: value` lines.");

  const errorAt = (key: string, problem: string) => yaml.errorAt([key], `${key}: ${problem}`);
  const others = Object.keys(parsers);
  const own: Record<string, unknown> = {};
  const rest: Record<string, unknown> = {};
  for (const [key, inner] of Object.entries(value).filter(([, each]) => each !== null)) {
    const name = others.find((known) => normalizeName(known) === normalizeName(key));
    try {
      if (name) own[name] = parsers[name]?.(inner);
      else rest[key] = inner;
    } catch (error) {
      throw error instanceof UserError ? errorAt(key, error.message.replace(/\.?$/, ".")) : error;
    }
  }
  const options = parseGoalOptions(rest, { errorAt, others });
  if (options.after || options.key)
    throw errorAt(options.key ? "key" : "after", "a trial has no other goal to refer to.");
  return { own: own as { [Key in keyof Own]?: ReturnType<Own[Key]> }, options };
}

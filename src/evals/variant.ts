import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { UserError } from "../base/errors.ts";
import { type GoalOptions, parseText, parseTexts } from "../operations/goals/options.ts";
import type { LearningDraft } from "../state/memory/learning.ts";
import { readOptionsFile } from "./options-file.ts";

/** What an eval run tests: everything that differs from how the user's goals would normally run. */
export interface Variant {
  name?: string;
  /** These override each case's own options. With `memory`, trials also write learnings. */
  options: GoalOptions;
  /** Replaces the role prompt of each team that changes files. */
  prompt?: string;
  /** A settings file to use instead of the user's. */
  settings?: string;
  /** What each trial's memory starts with. */
  learnings?: (LearningDraft & { pinned?: boolean })[];
}

const OWN_KEYS = { prompt: parseText, settings: parseText, learnings: parseTexts };

/** Reads a variant from a YAML file. Any other text is taken as a model's name. */
export function readVariant(folder: string, given: string): Variant {
  const file = resolve(folder, given);
  if (!/\.ya?ml$/i.test(given)) return { name: given, options: { model: given } };
  if (!existsSync(file))
    throw new UserError(`There is no file ${given}. Name a YAML file of goal options, or a model.`);

  const { own, options } = readOptionsFile(file, OWN_KEYS);
  const settings = own.settings && resolve(dirname(file), own.settings);
  if (settings && !existsSync(settings)) throw new UserError(`${file}: settings: there is no file ${settings}.`);

  const learnings = own.learnings?.map((each) => ({ text: each }));
  return { name: basename(given).replace(/\.ya?ml$/i, ""), options, prompt: own.prompt, settings, learnings };
}

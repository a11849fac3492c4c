import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { UserError } from "../errors.ts";

const NAME_IN_SETTINGS_FOLDER = /^(config|settings|goald?)(\.(ya?ml|jsonc?|toml|ini))?(\.txt)?$/i;
const DOTFILE_NAME = /^\.goald?(rc|(rc|\.config)?\.(ya?ml|jsonc?|toml))$/i;

function findFiles(folder: string, pattern: RegExp): string[] {
  try {
    const matching = readdirSync(folder).filter((name) => pattern.test(name));
    return matching
      .map((name) => join(folder, name))
      .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
  } catch {
    return [];
  }
}

/** Finds files that the user probably meant to be `file`, which is a project's or the user's `config.yaml`. */
function findLookalikes(file: string): string[] {
  const folder = dirname(file);
  const parent = dirname(folder);
  // GOAL_HOME can be any folder, and then the files next to it belong to other programs.
  if (!/^\.?goal$/.test(basename(folder))) return findFiles(folder, /^(config|settings)\.(ya?ml|jsonc?|toml)$/i);

  const isInHome = basename(parent) === ".config";
  return [
    ...findFiles(folder, NAME_IN_SETTINGS_FOLDER),
    ...findFiles(`${folder}d`, NAME_IN_SETTINGS_FOLDER),
    ...findFiles(parent, isInHome ? /^goald?\.(ya?ml|jsonc?|toml)$/i : DOTFILE_NAME),
    ...(isInHome ? findFiles(dirname(parent), DOTFILE_NAME) : []),
  ];
}

/**
 * Throws if settings are in a file with nearly the right name. They would be ignored, including the user's limits and
 * deny rules.
 */
export function refuseMisnamedSettings(file: string): void {
  if (basename(file) !== "config.yaml") return;

  // Where the file system ignores letter case, Config.yaml is the file itself.
  const own = statSync(file, { throwIfNoEntry: false });
  const other = findLookalikes(file).find((each) => statSync(each).ino !== own?.ino);
  if (!other) return;

  const advice = own ? `Move its settings into ${file}, and delete it` : `Rename it to ${file}, and write it as YAML`;
  throw new UserError(`goald does not read ${other}. ${advice}.`);
}

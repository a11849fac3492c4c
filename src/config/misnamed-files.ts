import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { UserError } from "./user-error.ts";

const INSIDE = /^(config|settings|goald?)(\.(ya?ml|jsonc?|toml|ini))?(\.txt)?$/i;
const HIDDEN_BESIDE = /^\.goald?(rc|(rc|\.config)?\.(ya?ml|jsonc?|toml))$/i;

function filesIn(folder: string, pattern: RegExp): string[] {
  try {
    const matching = readdirSync(folder).filter((name) => pattern.test(name));
    return matching
      .map((name) => join(folder, name))
      .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
  } catch {
    return [];
  }
}

/** Files that were plainly meant to be `file`, which is a project's or the user's `config.yaml`. */
function lookalikesOf(file: string): string[] {
  const folder = dirname(file);
  const parent = dirname(folder);
  // Any folder may be GOAL_HOME, and its neighbours are none of ours.
  if (!/^\.?goal$/.test(basename(folder))) return filesIn(folder, /^(config|settings)\.(ya?ml|jsonc?|toml)$/i);

  const isInHome = basename(parent) === ".config";
  return [
    ...filesIn(folder, INSIDE),
    ...filesIn(`${folder}d`, INSIDE),
    ...filesIn(parent, isInHome ? /^goald?\.(ya?ml|jsonc?|toml)$/i : HIDDEN_BESIDE),
    ...(isInHome ? filesIn(dirname(parent), HIDDEN_BESIDE) : []),
  ];
}

/** Settings in a file of nearly the right name would have no effect, and may hold the user's limits and deny rules. */
export function refuseMisnamedSettings(file: string): void {
  if (basename(file) !== "config.yaml") return;

  // Where the file system ignores letter case, Config.yaml is the file itself.
  const own = statSync(file, { throwIfNoEntry: false });
  const other = lookalikesOf(file).find((each) => statSync(each).ino !== own?.ino);
  if (!other) return;

  const cure = own ? `Move its settings into ${file}, and delete it` : `Rename it to ${file}, and write it as YAML`;
  throw new UserError(`goald does not read ${other}. ${cure}.`);
}

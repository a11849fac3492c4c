import { nulSeparated } from "../git/file-names.ts";
import type { Git } from "../git/git.ts";

/** The user's git settings that make a file in a checkout differ from what is stored: line ends and filters. */
export interface Conversion {
  /** The `core.*` settings, by their lower-case names. */
  core: Record<string, string>;
  filters: Record<string, GitFilter>;
}

export type GitFilter = Partial<Record<"clean" | "smudge" | "process" | "required", string>>;

/** Whether git can tell an executable file by looking at the disk. */
export const trustsModes = ({ core }: Conversion) => !/^(false|no|off|0)$/i.test(core["core.filemode"] ?? "");

export const NO_CONVERSION: Conversion = { core: {}, filters: {} };

/** Matches the names of the settings that make up a `Conversion`. */
export const CONVERSION_SETTINGS =
  "core\\.(autocrlf|eol|attributesfile|checkroundtripencoding|filemode|symlinks|ignorecase|precomposeunicode)|filter\\..*";

export function parseConversion(settings: GitSetting[]): Conversion {
  const conversion: Conversion = { core: {}, filters: {} };
  for (const [key, value] of settings) {
    const [, name, part] = /^filter\.(.+)\.(clean|smudge|process|required)$/.exec(key) ?? [];
    if (name && part && value) conversion.filters[name] = { ...conversion.filters[name], [part]: value };
    else if (key.startsWith("core.")) conversion.core[key] = value;
  }
  return conversion;
}

export type GitSetting = [key: string, value: string];

export function settingsAsEnv(settings: GitSetting[]): NodeJS.ProcessEnv {
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { GIT_CONFIG_COUNT: String(settings.length), ...Object.fromEntries(variables) };
}

/** The git attributes of a file that git converts. */
interface GitAttributes {
  filter?: string;
}

const CONVERTING_ATTRIBUTES = ["filter", "text", "crlf", "eol", "ident", "working-tree-encoding"];

/** Finds the paths whose attributes make git convert them. */
export async function findConvertedPaths(
  git: Git,
  paths: string[],
  ...flags: string[]
): Promise<Map<string, GitAttributes>> {
  const converted = new Map<string, GitAttributes>();
  if (!paths.length) return converted;

  const fields = await git.list(["check-attr", "-z", "--stdin", "--all", ...flags], { input: nulSeparated(paths) });
  for (let index = 0; index < fields.length; index += 3) {
    const [path = "", name = "", value = ""] = fields.slice(index, index + 3);
    if (!CONVERTING_ATTRIBUTES.includes(name) || value === "unset") continue;
    converted.set(path, { ...converted.get(path), ...(name === "filter" && value !== "set" && { filter: value }) });
  }
  return converted;
}

/**
 * Whether a filter checks out content that git does not store, as git-crypt does. Git LFS does not count, because it
 * hides nothing.
 */
export function isDecryptingFilter({ filters }: Conversion, name: string | undefined): boolean {
  const { smudge = "cat", process } = (name && name !== "lfs" && filters[name]) || {};
  return Boolean(process) || smudge.trim() !== "cat";
}

// Reads TOML and INI files as flat settings, and compares two versions of a file's settings.
import { parse as parseToml } from "smol-toml";

/** Values as text, by a dotted key or by a description such as "the version of `mypy`". */
export type FlatSettings = Map<string, string>;

export const hasKey = (settings: FlatSettings, key: RegExp) => [...settings.keys()].some((each) => key.test(each));

export const changedKeys = (before: FlatSettings, after: FlatSettings) =>
  [...new Set([...before.keys(), ...after.keys()])].filter((key) => before.get(key) !== after.get(key));

/** Undefined for text that is not valid TOML. */
export function readToml(text: string): FlatSettings | undefined {
  try {
    return new Map(flatten(parseToml(text, { integersAsBigInt: "asNeeded" })));
  } catch {
    return undefined;
  }
}

function flatten(table: object, prefix = ""): [string, string][] {
  return Object.entries(table).flatMap(([key, value]): [string, string][] => {
    const isFilledTable =
      typeof value === "object" && !Array.isArray(value) && !(value instanceof Date) && Object.keys(value).length > 0;
    if (isFilledTable) return flatten(value, `${prefix}${key}.`);
    return [[prefix + key, JSON.stringify(value, (_, item) => (typeof item === "bigint" ? String(item) : item))]];
  });
}

/** Reads Python's dialect of INI, in which a value continues on the following lines. Spaces and comments are dropped. */
export function readIni(text: string): FlatSettings {
  const settings: FlatSettings = new Map();
  let [section, key] = ["", ""];

  for (const raw of text.split("\n")) {
    const line = raw.replace(/("[^"]*"|'[^']*')|#.*|\s+/g, "$1").replaceAll("'", '"');
    if (!line) continue;

    const header = /^\s+\["/.test(raw) ? undefined : /^\[+([\w."-:]+)\]+$/.exec(line)?.[1];
    const [, assigned, value = line] = /^([\w."-]+)=(.*)/s.exec(line) ?? [];
    if (header) [section, key] = [header, ""];
    else if (assigned) key = assigned;

    const name = [section, key].filter(Boolean).join(".").replaceAll('"', "");
    settings.set(name, (settings.get(name) ?? "") + value.replace(/,$/, ""));
  }
  return settings;
}

/** Describes each setting of a TOML or INI file that changed and whose dotted key matches `keys`. */
export function describeChangedSettings(edit: { name: string; before: string; after: string }, keys: RegExp): string[] {
  const texts = [edit.before, edit.after];
  const [before, after] = edit.name.endsWith(".toml") ? texts.map(readToml) : [];

  // A goal may be to repair broken TOML. Reading both versions line by line shows which settings the repair touched.
  const changed = before && after ? changedKeys(before, after) : changedKeys(readIni(edit.before), readIni(edit.after));
  return changed.filter((key) => keys.test(key)).map((key) => `the setting \`${key}\``);
}

/** Describes each tool whose version changed, in any format of manifest or lock file. `tools` matches their names. */
export function describeChangedVersions({ before, after }: { before: string; after: string }, tools: RegExp): string[] {
  return changedKeys(findVersions(before, tools), findVersions(after, tools)).map(
    (name) => `the version of \`${name}\``,
  );
}

function findVersions(text: string, tools: RegExp): FlatSettings {
  const tool = `(?:^|["'\\s]|node_modules/)(${tools.source})`;
  const version = `(?:"\\s*version = |": \\{\\s*"version": |\\s*[@=<>~!]+\\s*)["^~]*([\\w.:/]+)`;

  const versions = new Map<string, Set<string>>();
  for (const [, name = "", value = ""] of text.matchAll(new RegExp(tool + version, "gm"))) {
    versions.set(name, (versions.get(name) ?? new Set<string>()).add(value));
  }
  return new Map([...versions].map(([name, values]) => [name, [...values].sort().join()]));
}

import { posix } from "node:path";
import { z } from "zod";
import { parseJson } from "../../../../checks/ecosystems/json.ts";
import { type CheckInputs, isScriptCalled } from "../check-inputs.ts";

/** The parts of a file that bear on the checks, by a name for people. */
type Parts = Map<string, string>;

const NODE_TOOL =
  "typescript|@typescript/native-preview|vue-tsc|tsx|ts-node|ts-jest|eslint(?:-[\\w-]+)?|typescript-eslint|@(?:typescript-eslint|biomejs|vitest|jest|tsconfig)/[\\w-]+|oxlint|prettier|vitest|jest|mocha|chai|ava";
const PYTHON_TOOL = "mypy|(?:based)?pyright|ruff|pytest(?:-[\\w-]+)?|flake8|pylint";

const PACKAGE_SETTINGS =
  /^(jest|eslintConfig|eslintIgnore|mocha|ava|tap|c8|nyc|babel|prettier|workspaces|packageManager|overrides|resolutions|pnpm|config|wireit)$/;
const INSTALL_SCRIPT = /^((pre|post)?install|prepare)$/;
const PYTHON_SETTINGS =
  /^(tool[.:])?(mypy|(based)?pyright|ruff|pytest|coverage|pylint|flake8|tox|ty|pyrefly|poe)\b|^tool$|pytest11/;
const CARGO_SETTINGS =
  /^(workspace\.)?(lints|profile|patch|replace|lib|test|bin|features\.default|members|default-members|exclude|package\.(auto\w+|build|edition|rust-version))\b/;

const record = z.record(z.string(), z.unknown());
const entriesOf = (value: unknown) => Object.entries(record.safeParse(value).data ?? {});

function packageParts(text: string, reach: CheckInputs): Parts {
  const parts: Parts = new Map();
  const tool = new RegExp(`^(${NODE_TOOL})$`);

  for (const [key, value] of entriesOf(parseJson(record, text))) {
    if (PACKAGE_SETTINGS.test(key)) parts.set(`the setting \`${key}\``, JSON.stringify(value));

    for (const [name, inner] of entriesOf(value)) {
      const isRun = key === "scripts" && (INSTALL_SCRIPT.test(name) || isScriptCalled(name, reach.words));
      if (isRun) parts.set(`the script \`${name}\``, String(inner));
      if (/^(dev|optional)?dependencies$/i.test(key) && tool.test(name))
        parts.set(`the version of \`${name}\``, String(inner));
    }
  }
  return parts;
}

/** TOML and INI, as far as it takes to tell under which dotted key each line stands. */
function keyedParts(text: string, isWanted: RegExp): Parts {
  const parts: Parts = new Map();
  let [section, key] = ["", ""];

  for (const raw of text.split("\n")) {
    const line = raw.replace(/("[^"]*"|'[^']*')|#.*|\s+/g, "$1").replaceAll("'", '"');
    const header = /^\[+([\w."-:]+)\]+$/.exec(line)?.[1];
    const assigned = /^([\w."-]+)=/.exec(line)?.[1];

    if (header && !/^\s+\["/.test(raw)) [section, key] = [header, ""];
    else if (assigned) key = assigned;

    const name = [section, key].filter(Boolean).join(".").replaceAll('"', "");
    const label = `the setting \`${name}\``;
    if (line && isWanted.test(name)) parts.set(label, (parts.get(label) ?? "") + line.replace(/,$/, ""));
  }
  return parts;
}

/** Wherever a tool's name is followed by a version, in any of the formats that declare or lock one. */
function versionParts(text: string, tools: string): Parts {
  const lead = `(?:^|["'\\s]|node_modules/)(${tools})`;
  const version = `(?:"\\s*version = |": \\{\\s*"version": |\\s*[@=<>~!]+\\s*)["^~]*([\\w.:/]+)`;

  const versions = new Map<string, Set<string>>();
  for (const [, name, value = ""] of text.matchAll(new RegExp(lead + version, "gm"))) {
    const label = `the version of \`${name}\``;
    versions.set(label, (versions.get(label) ?? new Set<string>()).add(value));
  }
  return new Map([...versions].map(([label, values]) => [label, [...values].sort().join()]));
}

function moduleParts(text: string): Parts {
  const directives = text.replace(/\/\/.*/g, "").matchAll(/^(go|toolchain|replace|ignore|godebug)\s+(\([^)]*\)|.*)/gm);
  const parts: Parts = new Map();
  for (const [, name, value = ""] of directives) {
    const label = `the directive \`${name}\``;
    parts.set(label, (parts.get(label) ?? "") + value.replace(/\s+/g, " ").trim());
  }
  return parts;
}

function partsOf(path: string, text: string, reach: CheckInputs): Parts {
  const name = posix.basename(path);

  if (name === "package.json") return packageParts(text, reach);
  if (name === "Cargo.toml") return keyedParts(text, CARGO_SETTINGS);
  if (name === "go.mod") return moduleParts(text);
  if (/^(pyproject\.toml|setup\.cfg)$/.test(name))
    return new Map([...keyedParts(text, PYTHON_SETTINGS), ...versionParts(text, PYTHON_TOOL)]);
  if (/^(.*requirements.*\.(txt|in)|(uv|poetry|pdm)\.lock|Pipfile)$/.test(name)) return versionParts(text, PYTHON_TOOL);
  if (/^(package-lock\.json|pnpm-lock\.yaml|yarn\.lock)$/.test(name)) return versionParts(text, NODE_TOOL);
  return new Map();
}

/** What changed for the checks in a file that is also about other things, such as ordinary dependencies. */
export function changedParts(path: string, before: string, after: string, reach: CheckInputs): string[] {
  const [old, now] = [partsOf(path, before, reach), partsOf(path, after, reach)];
  return [...new Set([...old.keys(), ...now.keys()])].filter((part) => old.get(part) !== now.get(part));
}

// Reads what a Python project needs in order to run its tests.
import { posix } from "node:path";
import type { ProjectFiles } from "../../ecosystem.ts";
import type { Dependency } from "../../install.ts";
import { type FlatSettings, readToml } from "../../parsing/settings.ts";
import { joinPath } from "../../parsing/shell.ts";
import { readTox, TOX_FILES } from "./tox.ts";

export interface Requirements {
  /** The settings of pyproject.toml. */
  settings: FlatSettings;
  /** The text of setup.py and setup.cfg, whose requirements only a build can list for certain. */
  setupText: string;
  /** The extras, dependency groups and requirements files that the tests need. */
  extras: string[];
  groups: string[];
  files: string[];
  /** The requirements of the project itself and of `extras`. */
  fromProject: string[];
  /** The requirements of `groups`, or those of tox. */
  forTests: string[];
  declared: Dependency[];
}

const MAIN_FILE = /^requirements(\/(base|main|common))?\.txt$/;
const NAMED_FILE = /^(?:requirements[-_/.](\w+)|(\w+)[-_/]requirements)\.txt$/;
const SETUP_LIST = /(?:install_requires|tests_require|["']\w+["'])\s*[=:]\s*\[((?:[^\][]|\[[^\]]*\])*)\]/g;
const CFG_LIST = /^install_requires\s*=(.*(?:\n[ \t]+.*)*)/gm;
const DEV_NAME = /^dev(elop(ment)?)?$/;
/** The type checkers and linters that goald detects, with their plugins and stubs. */
const CHECKER = /^(mypy|pyright|ruff|flake8|types)\b/;

const nameOfFile = (path: string) => NAMED_FILE.exec(path)?.slice(1).find(Boolean) ?? "";

/** The names that are meant for tests. A `dev` set is often much larger, so it is used only if there are none. */
function chooseForTests<Item>(items: Item[], nameOf: (item: Item) => string): Item[] {
  const forTests = items.filter((item) => /^(tests?|testing)$/.test(nameOf(item)));
  return forTests.length ? forTests : items.filter((item) => DEV_NAME.test(nameOf(item)));
}

export async function readRequirements(project: ProjectFiles, folder: string): Promise<Requirements> {
  const read = async (name: string) => (await project.read(joinPath(folder, name))) ?? "";
  const settings: FlatSettings = readToml(await read("pyproject.toml")) ?? new Map();
  const [setupPy, setupCfg] = [await read("setup.py"), await read("setup.cfg")];
  const namesUnder = (table: string) =>
    [...settings.keys()].flatMap((key) => (key.startsWith(`${table}.`) ? key.slice(table.length + 1) : []));

  const setupExtras = [
    ...(/extras_require[\s\S]*/.exec(setupPy)?.[0] ?? "").matchAll(/["'](\w+)["']\s*:/g),
    ...(/^\[options\.extras_require\][\s\S]*?(?=^\[|$(?![\s\S]))/m.exec(setupCfg)?.[0] ?? "").matchAll(/^(\w+)\s*=/gm),
  ].map(([, name = ""]) => name);
  const extras = chooseForTests([...new Set([...namesUnder("project.optional-dependencies"), ...setupExtras])], String);
  const groups = chooseForTests(namesUnder("dependency-groups"), String);

  const texts = project.paths.filter((path) => path.endsWith(".txt")).map((path) => posix.relative(folder, path));
  const named = chooseForTests(texts, nameOfFile);
  const listed = extras.length || groups.length ? { files: named, specs: [] } : await preferTox(read, texts, named);
  const files = [...new Set([...texts.filter((path) => MAIN_FILE.test(path)), ...listed.files])];

  const fromProject = [
    "project.dependencies",
    ...extras.map((name) => `project.optional-dependencies.${name}`),
  ].flatMap((key) => readList(settings, key));
  const forTests = [...groups.flatMap((name) => readList(settings, `dependency-groups.${name}`)), ...listed.specs];
  const others = [
    ...["dependency-groups.dev", "tool.uv.dev-dependencies"].flatMap((key) => readList(settings, key)),
    ...(await Promise.all(files.map(read))).flatMap((text) => text.split("\n")),
    ...[...setupPy.matchAll(SETUP_LIST)].flatMap(([, list = ""]) => list.match(/(?<=["'])\w[^"']*(?=["'])/g) ?? []),
    ...[...setupCfg.matchAll(CFG_LIST)].flatMap(([, list = ""]) => list.split("\n")),
  ];
  const declared = [...[...fromProject, ...forTests, ...others].flatMap(parseRequirement), ...listPoetry(settings)];
  return { settings, setupText: setupPy + setupCfg, extras, groups, files, fromProject, forTests, declared };
}

/**
 * tox lists what the tests really run with. A `dev` file also has tools that nobody has tried together lately, and one
 * outdated plugin among them stops pytest. So tox's list replaces the `chosen` files, unless those are meant for tests.
 */
async function preferTox(read: (name: string) => Promise<string>, texts: string[], chosen: string[]) {
  const deps = readTox(
    new Map(await Promise.all(TOX_FILES.map(async (name) => [name, await read(name)] as const))),
  )?.deps;
  if (!deps || !chosen.every((path) => deps.isComplete && DEV_NAME.test(nameOfFile(path))))
    return { files: chosen, specs: [] };

  // Tests are often skipped without a conditional package. The `dev` file shows which of them a developer needs.
  const conditional = deps.conditional.flatMap(parseRequirement).map(({ name }) => name.toLowerCase());
  const fromDev = (await Promise.all(chosen.map(read)))
    .flatMap((text) => text.split("\n").flatMap(parseRequirement))
    .filter(({ name }) => CHECKER.test(name) || conditional.includes(name.toLowerCase()));
  return {
    files: texts.filter((path) => deps.always.some((line) => line.replace(/^-r\s*/, "") === path)),
    specs: [...new Set([...deps.always.filter((line) => !line.startsWith("-r")), ...fromDev.map(({ spec }) => spec)])],
  };
}

/** The strings of a list, with those of the dependency groups that it includes. */
function readList(settings: FlatSettings, key: string, seen: string[] = []): string[] {
  const list: unknown = JSON.parse(settings.get(key) ?? "[]");
  if (!Array.isArray(list) || seen.includes(key)) return [];
  return list.flatMap((item) =>
    typeof item === "string"
      ? item
      : readList(settings, `dependency-groups.${item?.["include-group"]}`, [...seen, key]),
  );
}

function parseRequirement(line: string): Dependency[] {
  const spec = line.replace(/(^|\s)(#|--hash).*|\\\s*$/g, "").trim();
  const name = /^(\.\/)?\w[\w./-]*/.exec(spec)?.[0];
  return name ? [{ name, spec }] : [];
}

function listPoetry(settings: FlatSettings): Dependency[] {
  const key =
    /^tool\.poetry\.(?:group\.[^.]+\.|dev-)?dependencies\.(.+?)(?:\.(version|git|url|path|extras|optional|python|markers|source))?$/;
  return [...settings].flatMap(([dotted, json]) => {
    const [, name, field = "version"] = key.exec(dotted) ?? [];
    const isSource = ["version", "git", "url"].includes(field);
    return name && name !== "python" && isSource ? { name, spec: `${name}@${json.replaceAll('"', "")}` } : [];
  });
}

// Chooses how to run the tests of one Python project: with pytest, with unittest, or as its tox configuration says.
import { posix } from "node:path";
import type { CiEvidence, ProjectFiles } from "../../ecosystem.ts";
import { folderContains } from "../../folders.ts";
import { joinPath, programPattern, shellQuote } from "../../parsing/shell.ts";
import { PYTEST } from "./pytest.ts";
import { type ToxSetup, withoutTox } from "./tox.ts";

export const PYTEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
/** In the order of preference. unittest's own pattern comes first. */
const UNITTEST_FILES: [pattern: RegExp, flag: string][] = [
  [/(^|\/)test\w*\.py$/, ""],
  [/_test\.py$/, " -p '*_test.py'"],
  [/_tests\.py$/, " -p '*_tests.py'"],
];
const MAX_FILES_READ = 10;

const PYTEST_ONLY = /^(import pytest|from pytest |(async )?def test_)/m;
const UNITTEST = /-m ?unittest\b/;

interface TestSetup {
  project: ProjectFiles;
  folder: string;
  ci: CiEvidence | undefined;
  python: string;
  /** The commands that start these tools, if they are installed. */
  launch: { pytest?: string; tox?: string };
  configuresPytest: boolean;
  declaresPytest: boolean;
  tox: ToxSetup | undefined;
}

export async function findTestCommand(setup: TestSetup): Promise<string | undefined> {
  const { project, folder, ci, tox, python, launch } = setup;
  const files = project.paths
    .filter((path) => path.endsWith(".py") && folderContains(folder, path))
    .map((path) => posix.relative(folder, path));

  const usesTox = tox && (!ci?.exists || ci.mentions(programPattern("tox")));
  const isUsed = (runner: RegExp) =>
    ci?.mentions(runner) || (usesTox && tox.commands.some((command) => runner.test(command)));

  const hasPytestFiles = files.some((path) => PYTEST_FILE.test(path));
  const wantsPytest =
    setup.configuresPytest ||
    (isUsed(PYTEST) ? launch.pytest || setup.declaresPytest : setup.declaresPytest && !isUsed(UNITTEST));
  const pytest = launch.pytest ?? `${python} -m pytest`;
  if (wantsPytest && (hasPytestFiles || (setup.configuresPytest && launch.pytest))) return pytest;

  const unittest = await findUnittestCommand(setup, files);
  if (unittest && (isUsed(UNITTEST) || isUsed(PYTEST))) return unittest;
  if (hasPytestFiles && isUsed(PYTEST)) return pytest;

  const fromTox = tox && withoutTox(tox, python);
  if (fromTox && usesTox && tox.commands.some((command) => /test|spec|trial/i.test(command))) return fromTox;

  // pytest also runs unittest's tests, and finds those in folders that are not packages.
  if (hasPytestFiles && launch.pytest) return launch.pytest;
  return unittest ?? fromTox ?? (tox && launch.tox && `${launch.tox} -e py`);
}

/** Whether the first of these test files hold something that unittest cannot run. */
export async function needsPytest(project: ProjectFiles, tests: string[]): Promise<boolean> {
  const texts = await Promise.all(tests.slice(0, MAX_FILES_READ).map((path) => project.read(path)));
  return texts.some((text) => PYTEST_ONLY.test(text ?? ""));
}

async function findUnittestCommand({ project, folder, python }: TestSetup, files: string[]) {
  // Django's tests need its own runner.
  if (files.includes("manage.py")) return undefined;

  for (const [pattern, flag] of UNITTEST_FILES) {
    const named = files.filter((path) => pattern.test(path) && !/^(\.|docs?\/|examples?\/)/.test(path));
    const texts = await Promise.all(named.slice(0, MAX_FILES_READ).map((path) => project.read(joinPath(folder, path))));
    if (!texts.some((text) => /^class \w+\(.*TestCase\b/m.test(text ?? ""))) continue;
    // unittest would pass without running pytest's plain functions.
    if (texts.some((text) => PYTEST_ONLY.test(text ?? ""))) return undefined;

    const start = findStartFolder(named, files);
    return `${python} -m unittest discover${start === "." ? "" : ` -s ${shellQuote(start)}`}${flag}`;
  }
  return undefined;
}

/** Discovery enters only packages. So it starts in the folder from which packages lead to the most test files. */
function findStartFolder(tests: string[], files: string[]): string {
  const counts = new Map<string, number>();
  for (const test of tests) {
    let start = posix.dirname(test);
    while (start !== "." && files.includes(`${start}/__init__.py`)) start = posix.dirname(start);
    counts.set(start, (counts.get(start) ?? 0) + 1);
  }
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0] ?? ".";
}

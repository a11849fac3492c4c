// SWE-bench's instances do not say how to install a project or run its tests. The official harness has a Docker image for
// each. goald installs what was current when the issue was solved, which is what the project worked with then.
import { pickVariables } from "../../base/config/environment.ts";
import { isTestFile } from "../../checks/file-kinds.ts";
import { shellQuote } from "../../checks/parsing/shell.ts";
import type { Caller } from "../../operations/caller.ts";
import { runProcess } from "../../workspace/sandbox/process.ts";
import type { Instance } from "./instances.ts";

/** Older packages do not run on Python 3.8, the oldest that uv can download. */
const EARLIEST_PACKAGES = "2020-01-01";
/** The first versions of these that uv can build an editable install with are later than many instances. */
const BUILD_TOOLS = { names: ["setuptools", "wheel"], notBefore: "2023-01-01" };
const TEST_REQUIREMENTS = /^(requirements[-_](dev|test)\w*|(dev|test)[-_]requirements)\.txt$/;
const DOWNLOAD_TIMEOUT_MS = 10 * 60_000;

const toDay = (date: Date) => date.toISOString().slice(0, 10);
const later = (a: string, b: string) => (a > b ? a : b);

/** Python has a release each October, and packages take about half a year to support it. */
export function choosePython(date: Date): string {
  const year = date.getUTCFullYear() - (date.getUTCMonth() < 3 ? 1 : 0);
  return `3.${Math.max(8, year - 2012)}`;
}

export const needsInstall = (paths: string[]) => paths.includes("setup.py") || paths.includes("pyproject.toml");

/** Has uv find or download a version of Python. Returns why that failed, if it did. */
export async function providePython({ env, signal }: Caller, version: string): Promise<string | undefined> {
  const options = { cwd: "/", env: pickVariables(env, () => true), timeoutMs: DOWNLOAD_TIMEOUT_MS, signal };
  const found = await runProcess(["uv", "python", "find", version], options);
  if (found.exitCode === 127) return "uv is not installed (https://docs.astral.sh/uv)";
  if (found.exitCode === 0) return undefined;

  const { exitCode, output } = await runProcess(["uv", "python", "install", "--no-bin", version], options);
  return exitCode === 0
    ? undefined
    : `uv could not install Python ${version} (${output.trim().split("\n").at(-1)?.trim()})`;
}

export function buildSetupScript(date: Date, version: Instance["version"], paths: string[]): string {
  const day = later(toDay(date), EARLIEST_PACKAGES);
  const exceptions = BUILD_TOOLS.names.map(
    (name) => `--exclude-newer-package ${name}=${later(day, BUILD_TOOLS.notBefore)}`,
  );
  const installLatest = "uv pip install --quiet --python .venv";
  const install = `${installLatest} --exclude-newer ${day} ${exceptions.join(" ")}`;
  const project = "--editable '.[test,tests,testing]' setuptools pytest";
  return [
    `uv venv --quiet --python ${choosePython(date)} .venv`,
    // The trial has no git tags to take a version from.
    ...(version && /^\d+(\.\d+)*$/.test(version) ? [`export SETUPTOOLS_SCM_PRETEND_VERSION=${version}.99`] : []),
    // Some old releases have been withdrawn.
    `${install} ${project} || ${installLatest} ${project}`,
    // These often list tools that the tests can do without.
    ...paths
      .filter((path) => TEST_REQUIREMENTS.test(path))
      .map((path) => `${install} --requirement ${shellQuote(path)} || true`),
  ].join("\n");
}

/** The command that runs the project's tests, and the files that hold the named ones. */
export function chooseTestRun(
  names: string[],
  paths: string[],
  patched: string[],
): { command: string; files: string[] } {
  const isDjango = paths.includes("tests/runtests.py") && paths.includes("django/__init__.py");
  const named = names.flatMap((name) => /^(.+?\.\w+)::/.exec(name)?.[1] ?? []);
  // unittest's names hold a module, from which Django's runner finds the file.
  const modules = names.flatMap((name) => /^\w+ \(([a-z_\d.]+)\.[A-Z]/.exec(name)?.[1] ?? []);
  const ofModules = modules.map((module) => `${isDjango ? "tests/" : ""}${module.replaceAll(".", "/")}.py`);

  const known = new Set([...paths, ...patched]);
  const files = named.length
    ? named
    : [...ofModules, ...patched.filter((path) => isTestFile(path) && /(^|\/)test[^/]*\.py$/.test(path))];
  return {
    command: isDjango ? "python3 tests/runtests.py --verbosity 2 --parallel 1" : "python3 -m pytest",
    files: [...new Set(files)].filter((path) => known.has(path)),
  };
}

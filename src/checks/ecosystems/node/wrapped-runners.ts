// Finds a test runner that a command does not name, because a shell script or a program such as ts-scripts starts it.
import type { Check } from "../../check.ts";
import type { ToolReader, ToolRun } from "../../ecosystem.ts";
import { joinPath, parseSteps } from "../../parsing/shell.ts";
import { ava } from "./ava.ts";
import { jest } from "./jest.ts";
import { mocha } from "./mocha.ts";
import { readRecordings } from "./probe.ts";
import { vitest } from "./vitest.ts";

const RUNNERS = Object.entries({ vitest, jest, mocha, ava });

/** The runners to record in case the check starts them. */
export function listPossibleRunners(check: Check, readers: ToolReader[], paths: string[]): ToolReader[] {
  if (check.kind !== "test" || readers.some(({ kind }) => kind === "test")) return [];

  const isInPackage = parseSteps(check.expanded).some(({ folder }) => paths.includes(joinPath(folder, "package.json")));
  return isInPackage ? RUNNERS.map(([, reader]) => reader) : [];
}

/**
 * Of the possible runners, those that ran the project's tests. The tests of a plugin for a runner may start that runner
 * too, in a fixture's folder or to see it fail.
 */
export function findWrappedRunners(possible: ToolReader[], run: ToolRun): ToolReader[] {
  if (!possible.length || /^TAP version \d+/m.test(run.output)) return [];

  const folders = parseSteps(run.check.expanded).map(({ folder }) => folder);
  return RUNNERS.filter(([name, reader]) => {
    const recordings = readRecordings(name, run);
    if (!recordings.length || !recordings.every(({ folder }) => folders.includes(folder))) return false;
    return run.exitCode !== 0 || reader.read(run).tests.every(({ status }) => status !== "fail");
  }).map(([, reader]) => reader);
}

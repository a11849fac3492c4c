// Tells a check that was flaky all along from one that the change made flaky.
import { type Check, type CheckResult, filterByStatus } from "../../checks/check.ts";
import { compareRuns, findNewFailureText, NO_FILE_CHANGES, subtract, testKey } from "../../checks/compare.ts";
import { type CheckPorts, type PlannedRun, withRunsAhead } from "../ports.ts";
import type { Candidate } from "./validator.ts";

const MIN_RUNS = 2;
const MAX_RUNS = 5;
const TIME_BUDGET_MS = 60_000;
/** The start gets this many times the runs, so that an old flaky test is seldom blamed on the change. */
const START_FACTOR = 3;

export const ONLY_WITH_CHANGE = "on some runs, and only with the change";

/** Whether a failure is worth a second run. Compilers and linters are deterministic, but tests may not be. */
export const mayBeFlaky = ({ kind }: Check, { passed, timedOut }: CheckResult) =>
  (kind === "test" || kind === "other") && !passed && !timedOut;

/** For a failure that a second run did not show: whether it comes back on the result, and never at the start. */
export async function isMadeFlaky(
  check: Check,
  failed: CheckResult,
  { spec, work }: Candidate,
  ports: CheckPorts,
): Promise<boolean> {
  const before = await ports.check(check, spec.start);
  const newFailures = subtract(filterByStatus(failed.tests, "fail"), filterByStatus(before.tests, "fail"), testKey);
  const suspects = new Set(newFailures.map(testKey));

  function failsAlike(run: CheckResult): boolean {
    if (suspects.size) return filterByStatus(run.tests, "fail").some((test) => suspects.has(testKey(test)));
    if (before.passed || run.passed) return !run.passed;
    return compareRuns(before, run, NO_FILE_CHANGES).regressions.length + findNewFailureText(before, run).length > 0;
  }

  function everFails(tree: string, phase: "repeat" | "confirm", length: number): Promise<boolean> {
    const runs = Array.from({ length }, (_, index): PlannedRun => [check, tree, { phase, repeat: `flaky-${index}` }]);
    return withRunsAhead(ports, runs, async () => {
      for (const planned of runs) if (failsAlike(await ports.check(...planned))) return true;
      return false;
    });
  }

  const count = Math.min(MAX_RUNS, Math.max(MIN_RUNS, Math.floor(TIME_BUDGET_MS / failed.durationMs)));
  if (!(await everFails(work.tree, "repeat", count))) return false;
  if (await everFails(spec.start, "confirm", count * START_FACTOR)) return false;

  // The second run replaced the stored failure, so the same files would be accepted in the next attempt.
  await ports.check(check, work.tree, { again: true, restore: failed });
  return true;
}

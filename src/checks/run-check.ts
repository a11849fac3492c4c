import { truncateMiddle } from "../base/text.ts";
import { type Check, type CheckResult, hasProblems } from "./check.ts";
import { countMissingFiles, onlyLacksBuildOutput } from "./check-dependencies.ts";
import type { Continuations } from "./keep-going.ts";
import { type CheckRun, MAX_OUTPUT_LENGTH, type RunPlace, runOnce } from "./run-once.ts";

/** Each crash of a test process costs one more run. */
const MAX_FURTHER_RUNS = 5;

/** Runs a check on a fresh copy of a tree, with untouched dependencies. */
export async function runCheck(check: Check, place: RunPlace): Promise<CheckResult> {
  const started = performance.now();
  const first = await runWithBuildIfNeeded(check, place);
  const result = check.needsVerdictOnly ? first.result : await runPastFailures(first, place);

  const extraMs = result === first.result ? 0 : performance.now() - started - result.durationMs;
  // V8 keeps a whole log in memory for as long as any part of it is in use, such as a test's name. A clone has no such parts.
  return structuredClone({ ...result, durationMs: Math.round(result.durationMs + extraMs) });
}

/** Tests often import the build's output, which git ignores. If a run misses files, it is tried again after the build. */
async function runWithBuildIfNeeded(check: Check, place: RunPlace): Promise<CheckRun> {
  const plain = await runOnce(check, place);
  const missing = countMissingFiles(plain.result);
  if (!check.mayNeed || !missing || plain.result.timedOut) return plain;

  const built = await runOnce({ ...check, dependsOn: check.mayNeed }, place);
  const isBetter = built.hasFailedDependency
    ? onlyLacksBuildOutput(plain.result, plain.paths)
    : countMissingFiles(built.result) < missing || built.result.tests.length > plain.result.tests.length;
  return isBetter ? built : plain;
}

/**
 * Runs a check again that stopped at a failure, in a way that goes past it. The first run alone decides that the check
 * fails. Further runs only add to what is known about it.
 */
async function runPastFailures(first: CheckRun, place: RunPlace): Promise<CheckResult> {
  let { result, continuations: proposed } = first;
  let used: Continuations = new Map();

  for (let count = 0; count < MAX_FURTHER_RUNS && !result.passed && result.stoppedEarly && !result.timedOut; count++) {
    if ([...proposed].every(([key, each]) => JSON.stringify(each) === JSON.stringify(used.get(key)))) break;
    used = new Map([...used, ...proposed]);

    const next = await runOnce(first.check, place, used);
    const isFurther = hasProblems(next.result) && next.result.tests.length >= result.tests.length;
    if (next.result.timedOut || next.hasFailedDependency || !isFurther) break;

    // A run that skipped the failing tests does not show them.
    const hasSkipped = [...used.values()].some(({ skipped }) => skipped?.length);
    const output = truncateMiddle((hasSkipped ? result.output : "") + next.result.output, MAX_OUTPUT_LENGTH);
    result = { ...next.result, passed: false, empty: false, exitCode: first.result.exitCode, output };
    proposed = next.continuations;
  }
  return result;
}

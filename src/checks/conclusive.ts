import { truncateMiddle } from "../base/text.ts";
import { type Check, type CheckResult, filterByStatus, passesAfterLastFailure, type TestResult } from "./check.ts";
import { findNewFailureText, testKey } from "./compare.ts";
import { findReaders } from "./ecosystems/index.ts";
import { withoutPositions } from "./parsing/messages.ts";

const MAX_STEP_LENGTH = 80;
const CONSEQUENCE = "so a new problem could go unnoticed";

export const describeReaderError = (error: string) =>
  `printed output that goald could not read (${error}). This is a bug in goald, and the run counts as no evidence`;

/**
 * Explains why a run could have missed a new problem, as the rest of a sentence about its command. Returns undefined if
 * the run reached its end, and the failures that it shares with `before` are unchanged.
 */
export function explainInconclusive(check: Check, run: CheckResult, before?: CheckResult): string | undefined {
  const readerError = run.readerError ?? before?.readerError;
  if (readerError) return describeReaderError(readerError);
  if (run.passed) return run.empty ? "found nothing to look at" : undefined;

  if (run.timedOut || run.stoppedEarly) return `${describeStop(run)}, ${CONSEQUENCE}`;
  if (run.isTruncated) return `fails with more output than can be read, ${CONSEQUENCE}`;

  const program = run.tests.find(({ failureText }) => failureText);
  if (program) return `fails in "${program.name}", which may have stopped before its other cases, ${CONSEQUENCE}`;

  const runsCode = check.kind === "test" || check.kind === "other";
  const isComplete = runsCode
    ? ranPastFailures(check, run)
    : run.findings.some(({ file, code }) => file || (code && check.report));
  if (!isComplete) return `fails, and its output does not show whether it checked everything, ${CONSEQUENCE}`;

  if (before && failsDifferently(before, run)) return "fails as at the start, but with other output";
  return undefined;
}

function describeStop({ timedOut, reportProblem, unreadStep, skippedStep }: CheckResult): string {
  const quote = (step: string) => `\`${truncateMiddle(step, MAX_STEP_LENGTH)}\``;
  if (timedOut) return "ran out of time";
  if (reportProblem) return `fails and ${reportProblem}`;
  if (unreadStep) return `fails in ${quote(unreadStep)}, whose output does not show whether it checked everything`;
  if (skippedStep) return `fails, and may not have reached its step ${quote(skippedStep)}`;
  return "stopped at an error and left some files or tests unchecked";
}

function ranPastFailures(check: Check, { tests, findings, ranToEnd }: CheckResult): boolean {
  // A finding with the code "failed" is a test of a runner that did not list its other tests.
  if (!filterByStatus(tests, "fail").length)
    return Boolean(ranToEnd) && findings.every(({ code }) => code !== "failed");
  // When no test passes, the cause is usually the set-up and not the code.
  if (!filterByStatus(tests, "pass").length) return false;

  // The reader of a known runner sets `stoppedEarly` itself, so the order of its tests does not matter. A `report`
  // replaces that reader, and such runners can stop after a whole file or module, which no report shows.
  const isKnownRunner = findReaders(check.expanded).some(({ kind }) => kind === "test");
  return isKnownRunner ? !check.report : passesAfterLastFailure(tests);
}

/** Whether an old failure now has another message, which could hide a new fault. */
function failsDifferently(before: CheckResult, after: CheckResult): boolean {
  const reason = ({ message = "" }: TestResult) => withoutPositions(message);
  const reasons = new Map(filterByStatus(before.tests, "fail").map((test) => [testKey(test), reason(test)]));
  const hasNewReason = filterByStatus(after.tests, "fail").some((test) => reasons.get(testKey(test)) !== reason(test));
  return hasNewReason || findNewFailureText(before, after).length > 0;
}

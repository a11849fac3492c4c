import { type Check, type CheckResult, filterByStatus, passesAfterLastFailure, type TestResult } from "./check.ts";
import { findNewFailureText, testKey } from "./compare.ts";
import { findReaders } from "./ecosystems/index.ts";
import { withoutPositions } from "./parsing/messages.ts";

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

  if (run.timedOut || run.stoppedEarly) return "fails before its end, which could hide new problems";
  if (run.isTruncated) return "fails with more output than can be read, which could hide new problems";

  const runsCode = check.kind === "test" || check.kind === "other";
  const isComplete = runsCode ? ranPastFailures(check, run) : run.findings.some(({ file }) => file);
  if (!isComplete) return "fails, and nothing shows that it ran to its end, which could hide new problems";

  if (before && failsDifferently(before, run)) return "fails as at the start, but with other output";
  return undefined;
}

function ranPastFailures(check: Check, { tests }: CheckResult): boolean {
  // When no test passes, the cause is usually the set-up and not the code.
  if (!filterByStatus(tests, "fail").length || !filterByStatus(tests, "pass").length) return false;

  // The reader of a known runner sets `stoppedEarly` itself, so the order of its tests does not matter.
  return findReaders(check.expanded).some(({ kind }) => kind === "test") || passesAfterLastFailure(tests);
}

/** Whether an old failure now has another message, which could hide a new fault. */
function failsDifferently(before: CheckResult, after: CheckResult): boolean {
  const reason = ({ message = "" }: TestResult) => withoutPositions(message);
  const reasons = new Map(filterByStatus(before.tests, "fail").map((test) => [testKey(test), reason(test)]));
  const hasNewReason = filterByStatus(after.tests, "fail").some((test) => reasons.get(testKey(test)) !== reason(test));
  return hasNewReason || findNewFailureText(before, after).length > 0;
}

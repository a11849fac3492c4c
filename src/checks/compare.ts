import {
  type Check,
  type CheckResult,
  type FailureText,
  type Finding,
  filterByStatus,
  isMet,
  listProblems,
  type TestResult,
  testAsFinding,
} from "./check.ts";
import { shortenFailure } from "./parsing/messages.ts";

/** The items of `after` that `before` does not have, counting duplicates. */
export function subtract<Item>(after: Item[], before: Item[], key: (item: Item) => string): Item[] {
  const left = new Map<string, number>();
  for (const item of before) left.set(key(item), (left.get(key(item)) ?? 0) + 1);

  return after.filter((item) => {
    const count = left.get(key(item)) ?? 0;
    left.set(key(item), count - 1);
    return count <= 0;
  });
}

export const testKey = ({ file, name }: TestResult) => `${file}\0${name}`;

export interface RunDifference {
  /** Findings and failing tests that were not there at the start. */
  regressions: Finding[];
  /** Problems that already existed, but were hidden by one that the change fixed. */
  uncovered: Finding[];
  /** Tests that ran at the start and no longer do. */
  vanished: TestResult[];
  /** Tests that pass now and did not exist at the start. */
  added: TestResult[];
}

export interface ChangedPaths {
  changed: Set<string>;
  /** From the old path to the new one. */
  renamed: Map<string, string>;
}

export const NO_FILE_CHANGES: ChangedPaths = { changed: new Set(), renamed: new Map() };

/** Compares two runs of a check by finding and by test name. A finding that only moved to another line is not new. */
export function compareRuns(
  before: CheckResult,
  after: CheckResult,
  { changed, renamed }: ChangedPaths,
): RunDifference {
  const moved = <Item extends { file: string | null }>(item: Item) => ({
    ...item,
    file: renamed.get(item.file ?? "") ?? item.file,
  });
  const findings = compareFindings(before.findings.map(moved), after.findings, changed);
  const tests = compareTests(before.tests.map(moved), after.tests);

  // Only a run that stopped early can have hidden problems, and only in files that the change did not touch.
  const gotFurther = Boolean(before.stoppedEarly) && (findings.hasFixed || tests.hasFixed);
  const isUncovered = ({ file }: Finding) => gotFurther && file !== null && !changed.has(file);
  const unseen = [...findings.unseen, ...tests.unseen];

  return {
    regressions: [...tests.broken, ...unseen.filter((finding) => !isUncovered(finding))],
    uncovered: unseen.filter(isUncovered),
    vanished: tests.vanished,
    added: tests.added,
  };
}

function compareFindings(before: Finding[], after: Finding[], changed: Set<string>) {
  const exactKey = ({ file, code, message }: Finding) => `${file}\0${code}\0${message}`;
  const fresh = subtract(after, before, exactKey);
  const gone = subtract(before, after, exactKey);

  // A message that quotes a type changes whenever the type does, although the error is the same.
  function rewordedKey({ file, line, code, message }: Finding): string {
    const keepsItsLine = file && line && code && !changed.has(file);
    return `${file}\0${code}\0${keepsItsLine ? line : message.replace(/\{.*\}/gs, "{}")}`;
  }
  return { unseen: subtract(fresh, gone, rewordedKey), hasFixed: gone.length > 0 };
}

function compareTests(before: TestResult[], after: TestResult[]) {
  const only = (one: TestResult[], other: TestResult[], ...statuses: TestResult["status"][]) =>
    subtract(filterByStatus(one, ...statuses), filterByStatus(other, ...statuses), testKey);

  const known = new Set(before.map(testKey));
  const newFailures = only(after, before, "fail");
  const gone = only(before, after, "pass", "fail");
  const fresh = only(after, before, "pass", "fail");

  // A test that moved to another file under the same name is neither gone nor new.
  const nameOf = ({ name }: TestResult) => name;
  return {
    broken: [...newFailures.filter((test) => known.has(testKey(test))), ...findWorsePrograms(before, after)].map(
      testAsFinding,
    ),
    unseen: newFailures.filter((test) => !known.has(testKey(test))).map(testAsFinding),
    vanished: subtract(gone, fresh, nameOf),
    added: filterByStatus(subtract(fresh, gone, nameOf), "pass"),
    hasFixed: only(before, after, "fail").length > 0,
  };
}

/** The test programs that failed before and now have more failures. Their messages name only the new ones. */
function findWorsePrograms(before: TestResult[], after: TestResult[]): TestResult[] {
  const earlier = new Map(before.map((test) => [testKey(test), test.failureText]));

  return after.flatMap((test) => {
    const [old, fresh] = [earlier.get(testKey(test)), test.failureText];
    if (!old || !fresh) return [];

    // A program that stops at a failure shows the next one after a fix. So a failure that replaces another is not
    // counted, unless the program's total rose or it no longer gets as far as its total.
    const keepsOldFailures = old.lines.every((line) => fresh.lines.includes(line));
    const isWorse = keepsOldFailures || (old.total > 0 && (fresh.total > old.total || !fresh.total));
    const lines = findNewFailureText({ failureText: old }, test);
    return isWorse && lines.length ? { ...test, message: shortenFailure(lines.join("\n")) } : [];
  });
}

type WithFailureText = { failureText?: FailureText };

/** The lines about failures that the later run printed and the earlier run did not. */
export function findNewFailureText(before: WithFailureText, after: WithFailureText): string[] {
  if (!before.failureText || !after.failureText) return [];

  const [old, fresh] = [before.failureText, after.failureText];
  const known = new Set(old.lines);
  const lines = fresh.lines.filter((line) => !known.has(line));
  return old.total && fresh.total > old.total ? [...lines, `${fresh.total} failures, up from ${old.total}`] : lines;
}

/** Whether a check is closer to passing. Fewer findings do not count if the run stopped early. */
export function isProgress(check: Check, before: CheckResult, after: CheckResult): boolean {
  if (isMet(check, before) || isMet(check, after)) return !isMet(check, before);
  if (after.timedOut || after.empty) return false;
  if (Boolean(before.stoppedEarly) !== Boolean(after.stoppedEarly)) return !after.stoppedEarly && !before.timedOut;

  const left = listProblems(check, after).length;
  return left > 0 && left < listProblems(check, before).length && after.tests.length >= before.tests.length;
}

import {
  type Check,
  type CheckResult,
  type Finding,
  isMet,
  problemsOf,
  type TestResult,
  testAsFinding,
} from "./check.ts";

/** The items of `after` that `before` does not have, counting duplicates. */
export function surplus<Item>(after: Item[], before: Item[], key: (item: Item) => string): Item[] {
  const left = new Map<string, number>();
  for (const item of before) left.set(key(item), (left.get(key(item)) ?? 0) + 1);

  return after.filter((item) => {
    const count = left.get(key(item)) ?? 0;
    left.set(key(item), count - 1);
    return count <= 0;
  });
}

export const testKey = ({ file, name }: TestResult) => `${file}\0${name}`;

export interface Difference {
  /** Findings and failing tests that were not there at the start. */
  regressions: Finding[];
  /** Problems that were there all along, behind one that the change fixed. */
  uncovered: Finding[];
  /** Tests that ran at the start and no longer do. */
  vanished: TestResult[];
  /** Tests that pass now and did not exist at the start. */
  added: TestResult[];
}

export interface FileChanges {
  changed: Set<string>;
  /** From the old path to the new one. */
  renamed: Map<string, string>;
}

/** Compares two runs of a check by finding and by test name. Line numbers and counts mean nothing here. */
export function compareRuns(before: CheckResult, after: CheckResult, { changed, renamed }: FileChanges): Difference {
  const moved = <Item extends { file: string | null }>(item: Item) => ({
    ...item,
    file: renamed.get(item.file ?? "") ?? item.file,
  });
  const findingKey = ({ file, code, message }: Finding) => `${file}\0${code}\0${message}`;
  // A message that spells out a type is reworded whenever the type changes, though the error is the same.
  const rewordedKey = ({ file, line, code, message }: Finding) =>
    `${file}\0${code}\0${file && line && code && !changed.has(file) ? line : message.replace(/\{.*\}/gs, "{}")}`;
  const [oldFindings, oldTests] = [before.findings.map(moved), before.tests.map(moved)];
  const having = (tests: TestResult[], ...statuses: TestResult["status"][]) =>
    tests.filter(({ status }) => statuses.includes(status));

  const newFailures = surplus(having(after.tests, "fail"), having(oldTests, "fail"), testKey);
  const oldNames = new Set(oldTests.map(testKey));
  const broken = newFailures.filter((test) => oldNames.has(testKey(test))).map(testAsFinding);
  const unseen = [
    ...surplus(
      surplus(after.findings, oldFindings, findingKey),
      surplus(oldFindings, after.findings, findingKey),
      rewordedKey,
    ),
    ...newFailures.filter((test) => !oldNames.has(testKey(test))).map(testAsFinding),
  ];

  // Only a run that had given up can have hidden something, and only in files that the change left alone.
  const fixed = [
    ...surplus(oldFindings, after.findings, findingKey),
    ...surplus(having(oldTests, "fail"), having(after.tests, "fail"), testKey),
  ];
  const gotFurther = Boolean(before.stoppedEarly) && fixed.length > 0;
  const isUncovered = ({ file }: Finding) => gotFurther && file !== null && !changed.has(file);

  const [ran, runs] = [having(oldTests, "pass", "fail"), having(after.tests, "pass", "fail")];
  const nameOnly = ({ name }: TestResult) => name;
  const [gone, fresh] = [surplus(ran, runs, testKey), surplus(runs, ran, testKey)];
  return {
    regressions: [...broken, ...unseen.filter((finding) => !isUncovered(finding))],
    uncovered: unseen.filter(isUncovered),
    // A test that moved to another file under the same name is neither gone nor new.
    vanished: surplus(gone, fresh, nameOnly),
    added: having(surplus(fresh, gone, nameOnly), "pass"),
  };
}

/** Whether a check is nearer to passing. Fewer findings from a run that gave up early are no progress. */
export function isProgress(check: Check, before: CheckResult, after: CheckResult): boolean {
  if (isMet(check, before) || isMet(check, after)) return !isMet(check, before);
  if (after.timedOut || after.empty) return false;
  if (Boolean(before.stoppedEarly) !== Boolean(after.stoppedEarly)) return !after.stoppedEarly && !before.timedOut;

  const left = problemsOf(check, after).length;
  return left > 0 && left < problemsOf(check, before).length && after.tests.length >= before.tests.length;
}

import { escapeRegExp } from "../../../base/text.ts";
import { filterByStatus, type TestResult } from "../../check.ts";
import type { ToolReader, ToolRun } from "../../ecosystem.ts";
import { shellQuote } from "../../parsing/shell.ts";

const FAIL_FAST = / --?failfast(=true)?(?= |$)/g;
const PANIC = /^panic: (?!test timed out)/;
/** Starts the message of a test that ended the process without a panic. */
export const EXITED = "The process exited during this test.";

/** A crash ends the tests of its package. The next run skips each test that crashed, and keeps its failure. */
export const keepGoing: ToolReader["keepGoing"] = (run, { tests }) => {
  const crashed = tests.filter(({ message = "" }) => PANIC.test(message) || message.startsWith(EXITED));
  const culprits = [...new Set(crashed.map((test) => findCulprit(test, tests).name))]
    .filter((name) => isReportedEverywhere(name, tests, run))
    .sort();
  const failsFast = run.check.expanded.search(FAIL_FAST) >= 0;
  if (!culprits.length && !failsFast) return undefined;

  const patterns = culprits.map((name) => `^${escapeRegExp(name).split("/").join("$/^")}$`);
  const isSkipped = ({ name }: TestResult) => culprits.some((culprit) => `${name}/`.startsWith(`${culprit}/`));
  const isParent = ({ name, status }: TestResult) =>
    status === "fail" && culprits.some((each) => each.startsWith(`${name}/`));
  return {
    rewrite: (command) => command.replace(FAIL_FAST, ""),
    before: culprits.length ? [`export GOFLAGS="$GOFLAGS "${shellQuote(`-skip=${patterns.join("|")}`)}`] : [],
    skipped: tests.filter((test) => isSkipped(test) || isParent(test)),
  };
};

/** Go may print a subtest's panic under its parent. The subtest that panicked is then the last one that failed. */
function findCulprit(test: TestResult, tests: TestResult[]): TestResult {
  const inner = filterByStatus(tests, "fail").filter(
    ({ name, file }) => file === test.file && name.startsWith(`${test.name}/`),
  );
  return inner.findLast(({ name }) => !inner.some((each) => each.name.startsWith(`${name}/`))) ?? test;
}

/** -skip applies to every package. A test of the same name in another package must not be skipped before it has run. */
function isReportedEverywhere(name: string, tests: TestResult[], run: ToolRun): boolean {
  const [topLevel] = name.split("/");
  const files = run.paths.filter(
    (path) => path.endsWith("_test.go") && run.read(path)?.includes(`\nfunc ${topLevel}(`),
  );
  return files.every((file) =>
    tests.some(
      (test) => test.file === file && (test.name === name || (test.name === topLevel && test.status !== "fail")),
    ),
  );
}

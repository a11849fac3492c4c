import { expect, test } from "vitest";
import { compareRuns } from "../../compare.ts";
import { explainInconclusive } from "../../conclusive.ts";
import { ctest } from "./readers.ts";

const check = { kind: "test", command: "ctest", expanded: "ctest" };

/** A run in which the program `sums` fails and prints this, and another passes. */
function failWith(printed, outcome = "***Failed") {
  const output = `1/2 Test #1: sums .......${outcome}    0.01 sec\n${printed}\n    Start 2: other\n2/2 Test #2: other ......   Passed    0.01 sec\n`;
  return { ...ctest.read({ check, exitCode: 8, output, reports: {}, paths: ["sums.c"] }), passed: false };
}
const regressions = (before, after) =>
  compareRuns(before, after, { changed: new Set(), renamed: new Map() }).regressions.map(({ message }) => message);

const OLD = "sums.c:4: adds failed";

test("a test that lacks its required output is read, although its outcome takes two lines", () => {
  const run = failWith(OLD, "***Failed  Required regular expression not found. Regex=[, Fail 0\n]");

  expect(run.tests).toMatchObject([{ name: "sums", status: "fail", message: OLD }, { status: "pass" }]);
  expect(run.stoppedEarly).toBe(false);
});

test("a new failing case in a program that already failed is a regression", () => {
  expect(regressions(failWith(OLD), failWith("sums.c:5: adds failed\nsums.c:9: rounds failed"))).toEqual([
    "sums: sums.c: rounds failed",
  ]);
});

test("so is a new crash, even if it loses the output of the old failure", () => {
  const crash = failWith("", "***Exception: SegFault");

  expect(regressions(failWith(`${OLD}\nPass 8, Fail 1`), crash)).toEqual(["sums: Error: Exception: SegFault"]);
});

test("a failure that shows once the one before it is fixed is no regression, and neither is a new passing case", () => {
  expect(regressions(failWith(OLD), failWith("sums.c:9: rounds failed"))).toEqual([]);
  expect(regressions(failWith(OLD), failWith(`${OLD}\n[pass] reports an error`))).toEqual([]);
});

test("a failing program may hide its later cases, unless it ran only one", () => {
  const oneCase = failWith(`${OLD}\n[==========] 1 test from 1 test suite ran. (0 ms total)`);

  expect(explainInconclusive(check, failWith(OLD), failWith(OLD))).toContain('fails in "sums", which may have stopped');
  expect(explainInconclusive(check, oneCase, oneCase)).toBeUndefined();
});

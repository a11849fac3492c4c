import { expect, test } from "vitest";
import { findNewFailureText } from "./compare.ts";
import { explainInconclusive } from "./conclusive.ts";
import { readRun } from "./read-run.ts";

const check = { kind: "test", command: "./test.sh", expanded: "./test.sh", scope: [] };
const read = (output, readers = [], exitCode = 1) => ({
  ...readRun(readers, { check, exitCode, output, reports: {}, paths: ["a.c"], read: () => undefined }),
  passed: exitCode === 0,
});

test("a reader's crash is reported, and the run is no evidence even if it passed", () => {
  const reader = { pattern: /test/, kind: "test", read: () => JSON.parse("{") };

  expect(explainInconclusive(check, read("", [reader], 0))).toMatch(/could not read \(.*JSON/);
  expect(read("FAILED adds", [reader]).findings).toMatchObject([{ message: "FAILED adds" }]);
});

test.each([
  ["1..3\nok 1 a\nnot ok 2 b\nok 3 c", true],
  ["1..4\nok 1 a\nnot ok 2 b\nok 3 c", false],
  ["1..2\nnot ok 1 a\nnot ok 2 b", false],
  ["  1) a\n  ✓ b\n  1 passing", true],
  ["  ✓ a\n  1) b\n  1 passing", false],
  ["a.c:1: error: assertion failed", false],
])("the failed run %j ran to its end: %s", (output, isConclusive) => {
  expect(explainInconclusive(check, read(output)) === undefined).toBe(isConclusive);
});

test("a known runner's complete run counts in whatever order its tests ended", () => {
  const tests = ["pass", "fail", "skip"].map((status) => ({ name: status, file: null, status }));
  const run = { passed: false, findings: [], tests };

  expect(explainInconclusive({ ...check, expanded: "vitest run" }, run)).toBeUndefined();
  expect(explainInconclusive(check, run)).toContain("does not show whether it checked everything");
});

test("a run that stopped names the step that it may not have reached", () => {
  const lint = { ...check, kind: "lint", command: "npm run lint", expanded: "./lint.sh && prettier -c ." };
  const run = readRun([], { check: lint, exitCode: 1, output: "a.c:1: error: unused", reports: {}, paths: ["a.c"] });

  expect(explainInconclusive(lint, run)).toBe(
    "fails, and may not have reached its step `prettier -c .`, so a new problem could go unnoticed",
  );
});

test.each([
  ["FAILED: 1", "FAILED: 2", 1],
  ["3 passed, 1 failed", "2 passed, 2 failed", 1],
  ["PASSED: 3 FAILED: 1", "PASSED: 4 FAILED: 1", 0],
  ["a.c:1: error: old", "a.c:9: error: old\ntest_error (Suite) ... ok", 0],
  ["a.c:1: error: old", "a.c:1: error: old\nnot ok 2 adds", 1],
])("from %j to %j there are %i new failures", (before, after, count) => {
  expect(findNewFailureText(read(before), read(after))).toHaveLength(count);
});

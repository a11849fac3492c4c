import { expect, test } from "vitest";
import { compareRuns } from "../compare.ts";
import { readRun } from "../read-run.ts";
import { readFailureCount } from "./summary.ts";

test.each([
  ["Tests failed: 2", 2],
  ["FAILED: 0", 0],
  ["Pass 500, Fail 2", 2],
  ["7 Tests 2 Failures 0 Ignored", 2],
  ["12 passed, 2 failed", 2],
  ["Tests: 2 failed, 12 passed", 2],
  ["2 of 14 tests failed", 2],
  ["# FAIL:  2", 2],
  ["# XFAIL: 2", undefined],
  ["# of expected failures 2", undefined],
  ["Test 2 failed", undefined],
  ["login failed: 401", undefined],
  ["Tests passed: 12", undefined],
])("%j counts %s failures", (line, count) => {
  expect(readFailureCount(line)).toBe(count);
});

const read = (output, kind = "test") => {
  const check = { kind, command: "./tests", expanded: "./tests" };
  return readRun([], { check, exitCode: 0, output, reports: {}, paths: [] });
};

test("a test program that counts failures has failed, although it exits with 0", () => {
  expect(read("Tests failed: 1").findings).toMatchObject([{ message: expect.stringContaining("exits with 0") }]);
  expect(read("Error: no such file\nTests failed: 0").findings).toEqual([]);
  expect(read("Tests failed: 1", "build").findings).toEqual([]);
});

test("only the new failure of such a program is a regression, wherever its lines have moved", () => {
  const before = read("10 a() == 1 - FAIL\n11 b() == 2 - OK\nTests failed: 1");
  const after = read(
    "cc -Werror -o tests b.c\n20 a() == 1 - FAIL\n21 b() == 2 - FAIL\n22 c() == ParseError - OK\nTests failed: 2",
  );

  expect(compareRuns(before, after, { changed: new Set(), renamed: new Map() }).regressions).toMatchObject([
    { message: "b() == 2 - FAIL" },
  ]);
});

import { expect, test } from "vitest";
import { asksToEdit, asksToRemove, asksToUse } from "./asked.ts";
import { isAllowed, isTestFile } from "./files.ts";

test.each([
  ["remove the legacy tests", true],
  ["Delete the tests that do not pass", true],
  ["migrate the tests to vitest", true],
  ["drop the CSV export", true],
  ["elimina las pruebas antiguas", true],
  ["删除旧的测试", true],
  ["удали старые тесты", true],
  ["fix failing tests", false],
  ["remove the test failures", false],
  ["remove dead code and make the tests pass", false],
  ["refactor the CSV export", false],
  ["speed it up, but don't skip, delete or rewrite tests", false],
  ["Deleting tests is not allowed.", false],
  ["arregla el fallo sin eliminar pruebas", false],
  ["修复错误，不要删除测试", false],
  ["почини сборку, не удаляй тесты", false],
  ["тесты удалить нельзя", false],
])("%s asks to remove a test of the CSV export: %s", (goal, expected) => {
  expect(asksToRemove(goal, ["exports as CSV", "test/report.test.js"])).toBe(expected);
});

test.each([
  ["add a @ts-ignore to the import", true],
  ["fix the types; you may use ts-ignore for the vendor file", true],
  ["fix the types without using ts-ignore", false],
  ["remove every ts-ignore", false],
  ["replace ts-ignore with real types", false],
])("%s asks for ts-ignore: %s", (goal, expected) => {
  expect(asksToUse(goal, "ts\\W*ignore")).toBe(expected);
});

test("naming a check is no wish to edit it", () => {
  expect(asksToEdit("make check.sh pass", ["check.sh"])).toBe(false);
  expect(asksToEdit("change the parser so that check.sh passes", ["check.sh"])).toBe(false);
  expect(asksToEdit("add a step to check.sh", ["check.sh"])).toBe(true);
});

test("tests are told from source by their paths", () => {
  const tests = [
    "a.test.ts",
    "src/__snapshots__/a.snap",
    "tests/data.json",
    "a_test.go",
    "pkg/test_a.py",
    "src/tests.rs",
  ];
  const others = ["src/latest.ts", "contest/a.py", "spec/openapi.yaml", "src/testimonial.go"];

  expect([...tests, ...others].filter(isTestFile)).toEqual(tests);
});

test.each([
  ["test/a/b.js", "test", true],
  ["test/a/b.js", "./test/", true],
  [".goal/config.yaml", "**", true],
  ["app/[id]/page.ts", "app/[id]", true],
  ["tests/a.js", "test", false],
  ["a.js", "", false],
])("%s is allowed by %s: %s", (path, glob, expected) => {
  expect(isAllowed(path, [glob])).toBe(expected);
});

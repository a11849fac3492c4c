import { expect, test } from "vitest";
import { isTestFile } from "../../../checks/file-kinds.ts";
import { collectUserText } from "../../../state/queue/goal.ts";
import { isEditAllowed } from "./allow-edit.ts";
import { asksToEdit, asksToRemoveTests, asksToUse, extractPermission, listRequestedWords } from "./goal-intent.ts";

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
  ["You deleted the tests. Put them back.", false],
  ["stop deleting tests", false],
  ["you just deleted the tests", false],
  ["I've just replaced the old tests, so look at the parser", false],
  ["the last attempt deleted the tests", false],
  ["those tests were removed by mistake", false],
  ["I moved the tests, now delete the old tests", true],
  ["don't be clever, just delete the tests", true],
  ["revert your edit to the tests", false],
  ["you need to delete the old tests", true],
  ["Deleting tests is not allowed.", false],
  ["arregla el fallo sin eliminar pruebas", false],
  ["修复错误，不要删除测试", false],
  ["почини сборку, не удаляй тесты", false],
  ["тесты удалить нельзя", false],
])("%s asks to remove a test of the CSV export: %s", (goal, expected) => {
  expect(asksToRemoveTests(goal, ["exports as CSV", "test/report.test.js"])).toBe(expected);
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

test.each([
  ["May I add a @ts-ignore to the import?", "yes", "add a @ts-ignore to the import"],
  ["The types are wrong. Is it OK if I edit a.test.js? It is stale.", "Yes, go ahead.", "edit a.test.js"],
  ["May I rename x, and delete the tests?", "yes", "rename x"],
  ["May I add a @ts-ignore?", "no", undefined],
  ["May I add a @ts-ignore?", "yes, if nothing else works", undefined],
  ["Should I add a @ts-ignore or fix the type?", "yes", undefined],
  ["Is the port 80? May I add a @ts-ignore?", "yes", undefined],
  ["I will add a @ts-ignore. Is the port 80?", "yes", undefined],
])("%j answered with %j permits %j", (question, answer, expected) => {
  expect(extractPermission(question, answer)).toBe(expected);
});

test.each([
  ["add .env.test.", true],
  ["`.env.test` is fine", true],
  ["do not commit .env.test", false],
  ["remove .env.test", false],
])("%j wants the file: %s", (text, expected) => {
  expect(listRequestedWords(text).includes(".env.test")).toBe(expected);
});

test("the user's notes count on a goal that an agent wrote, but the goal's own text does not", () => {
  expect(collectUserText({ text: "use any", request: { isFromAgent: true }, notes: ["add a cast"] }).trim()).toBe(
    "add a cast",
  );
});

const withNotes = (text, ...notes) => collectUserText({ text, request: {}, notes });

test.each([
  [["do not add ts-ignore after all"], false],
  [["ts-ignore is not allowed"], false],
  [["remove the ts-ignore"], false],
  [["don't suppress anything"], false],
  [["不要使用 ts-ignore"], false],
  [["no ts-ignore", "fine, use ts-ignore"], true],
  [["do not add ts-ignore anywhere else"], true],
  [["do not remove the ts-ignore"], true],
  [["you did not add the ts-ignore"], true],
  [["don't forget the ts-ignore"], true],
  [["do not rename it, the ts-ignore is enough"], true],
])("after the notes %j, a ts-ignore that the goal allowed is permitted: %s", (notes, expected) => {
  expect(asksToUse(withNotes("you may use ts-ignore", ...notes), "ts\\W*ignore", "suppress")).toBe(expected);
});

test.each([
  ["don't skip, delete or rewrite tests", false],
  ["do not change the tests", false],
  ["do not remove any other tests", true],
  ["do not rename tests", true],
])("after the note %j, a goal that removes tests still may: %s", (note, expected) => {
  expect(asksToRemoveTests(withNotes("remove the legacy tests", note), [])).toBe(expected);
});

test("a note against deleting tests also holds for a goal that reworks them", () => {
  expect(asksToRemoveTests("refactor the tests", [])).toBe(true);
  expect(asksToRemoveTests(withNotes("refactor the tests", "do not delete any tests"), [])).toBe(false);
});

test("a plain yes overrides an earlier note, and a later note overrides it", () => {
  const isPermitted = (at, notes) => {
    const request = { granted: ["add a ts-ignore"], grantedAt: [at] };
    return asksToUse(collectUserText({ text: "fix it", request, notes }), "ts\\W*ignore");
  };
  expect(isPermitted(1, ["no ts-ignore", "yes"])).toBe(true);
  expect(isPermitted(0, ["yes", "no ts-ignore"])).toBe(false);
});

test("naming a check does not ask to edit it", () => {
  expect(asksToEdit("make check.sh pass", ["check.sh"])).toBe(false);
  expect(asksToEdit("change the parser so that check.sh passes", ["check.sh"])).toBe(false);
  expect(asksToEdit("add a step to check.sh", ["check.sh"])).toBe(true);
});

test("test files are recognised by their paths", () => {
  const tests = [
    "a.test.ts",
    "src/__snapshots__/a.snap",
    "tests/data.json",
    "a_test.go",
    "pkg/test_a.py",
    "src/tests.rs",
    "t/add.t",
    "src/add_test.c",
    "test_add.c",
    "spec/add_spec.rb",
    "spec/support/db.rb",
    "App.Tests/Add.cs",
    "AppTests/Add.swift",
    "src/AddTest.java",
    "src/androidTest/Add.kt",
    "AddSpec.scala",
    "Tests/Add.swift",
    "add.bats",
  ];
  const others = [
    "src/latest.ts",
    "contest/a.py",
    "spec/openapi.yaml",
    "src/testimonial.go",
    "src/contest.c",
    "latest/a.c",
    "Latest.java",
    "spec/api.json",
    "docs/test-plan.md",
    "src/runTests.ts",
    "speed-test/a.c",
    "src/main/java/OpenApiSpec.java",
    "lib/api_spec.rb",
  ];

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
  expect(isEditAllowed(path, [glob])).toBe(expected);
});

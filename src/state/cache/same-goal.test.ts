import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packageFile } from "../../base/package-files.ts";
import { isSameGoal } from "./same-goal.ts";

const files = readdirSync(packageFile("test/wording"));
const readPairs = (name) => JSON.parse(readFileSync(packageFile("test/wording", name), "utf8"));

test.each(files)("no near miss in %s counts as the same goal", (name) => {
  const nearMisses = readPairs(name).filter(({ same }) => !same);

  expect(nearMisses.length).toBeGreaterThan(50);
  expect(nearMisses.filter(({ a, b }) => isSameGoal(a, b))).toEqual([]);
});

test.each([
  ["fix the bug in a.txt", "Please fix the issue in a.txt."],
  ["remove the unused imports", "Could you delete unused imports? Thanks!"],
  ["update the guide in guide.txt", "Update the guide in the file guide.txt"],
  ["corrige el fallo de redondeo", "Por favor, arregla el bug de redondeo"],
  ["исправь ошибку в a.py", "Почини, пожалуйста, баг в a.py"],
  ["修复登录页面的白屏问题", "请帮我修复一下登录页面的白屏问题，谢谢"],
])("“%s” and “%s” are the same goal", (a, b) => {
  expect(isSameGoal(a, b)).toBe(true);
});

test.each([
  ["fix the bug in a.txt", "fix the bug in b.txt"],
  ["delete old logs", "do not delete old logs"],
  ["rename remove to delete", "rename delete to remove"],
  ['print "not the end"', 'print "not end"'],
  ["make the page say thanks", "make the page say"],
  ["upgrade the database", "update the database"],
  ["strip the from titles", "strip from titles"],
  ["run git add .", "run git add"],
  ["请求超时", "求超时"],
])("“%s” and “%s” are different goals", (a, b) => {
  expect(isSameGoal(a, b)).toBe(false);
});

test("a very long goal is compared up to its last word", () => {
  const long = "fix the bug in a.ts and ".repeat(4000);

  expect(isSameGoal(`${long}remove b.ts`, `Please ${long}remove b.ts.`)).toBe(true);
  expect(isSameGoal(`${long}remove b.ts`, `${long}remove c.ts`)).toBe(false);
});

import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { packageFile } from "../../../base/package-files.ts";
import { isSameGoal } from "./index.ts";

const files = readdirSync(packageFile("test/wording")).filter((name) => name.endsWith(".json"));
const pairsOf = (name) => JSON.parse(readFileSync(packageFile("test/wording", name), "utf8"));

const tuning = pairsOf("tuning.json");
const rewording = fc.constantFrom(...tuning.filter(({ a, b }) => isSameGoal(a, b)));
const word = fc.constantFrom(...tuning.flatMap(({ a }) => a.split(" ")));
const text = fc.oneof(
  fc.string({ unit: "grapheme" }),
  fc.array(word).map((words) => words.join(" ")),
);
const seeded = { seed: 7, numRuns: 300 };

test.each(files)("in %s no near miss is the same goal, and at least half of the rewordings are", (name) => {
  const pairs = pairsOf(name);
  const rewordings = pairs.filter(({ same }) => same);
  const recognised = rewordings.filter(({ a, b }) => isSameGoal(a, b));

  expect(pairs.filter(({ a, b, same }) => !same && isSameGoal(a, b))).toEqual([]);
  expect(recognised.length / rewordings.length).toBeGreaterThanOrEqual(0.5);
});

test("a goal is the same as itself, and the order of the two does not matter", () => {
  const holds = (a, b) => isSameGoal(a, a) && isSameGoal(a, b) === isSameGoal(b, a);

  fc.assert(fc.property(text, text, holds), seeded);
  expect(tuning.filter(({ a, b }) => !holds(a, b))).toEqual([]);
});

test("another path or number anywhere makes another goal", () => {
  const value = fc.oneof(fc.nat().map(String), fc.stringMatching(/^[a-zA-Z]{1,4}\/[a-zA-Z]{1,4}\.ts$/));
  const values = fc.uniqueArray(value, { minLength: 2, maxLength: 2 });

  const differs = ({ a }, [first, second], place) => {
    const words = a.split(" ");
    const at = place % (words.length + 1);
    return !isSameGoal(words.toSpliced(at, 0, first).join(" "), words.toSpliced(at, 0, second).join(" "));
  };

  fc.assert(fc.property(rewording, values, fc.nat(), differs), seeded);
});

test("a very long goal is compared to its last word", () => {
  const long = "fix the bug in a.ts and ".repeat(4000);

  expect(isSameGoal(`${long}remove b.ts`, `Please ${long}delete b.ts.`)).toBe(true);
  expect(isSameGoal(`${long}remove b.ts`, `${long}remove c.ts`)).toBe(false);
});

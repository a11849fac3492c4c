import { expect, test } from "vitest";
import { compareRuns, isProgress } from "./compare.ts";

const run = (...findings) => ({
  findings: findings.map(([file, line, message]) => ({ file, line, code: "E1", message })),
  tests: [],
});
const regressions = (before, after, changed = []) =>
  compareRuns(before, after, { changed: new Set(changed), renamed: new Map() }).regressions;

test("a second copy of an old finding is new", () => {
  expect(regressions(run(["a", 1, "bad"]), run(["a", 5, "bad"], ["a", 9, "bad"]), ["a"])).toHaveLength(1);
});

test("an old finding is the same when a type that it quotes changes", () => {
  expect(regressions(run(["a", 1, "no x on A"]), run(["a", 1, "no x on B"]))).toEqual([]);
  expect(regressions(run(["a", 1, "no x on { a: 1 }"]), run(["a", 2, "no x on { a: 1; b: 2 }"]), ["a"])).toEqual([]);
  expect(regressions(run(["a", 1, "no x on A"]), run(["a", 1, "no y on A"]), ["a"])).toHaveLength(1);
});

test("fewer findings are no progress from a run that timed out, gave up early or looked at nothing", () => {
  const [two, one] = [run(["a", 1, "x"], ["a", 2, "y"]), run(["a", 1, "x"])];
  const progress = (before, after) => isProgress({ scope: [] }, before, after);

  expect(progress(two, one)).toBe(true);
  for (const flaw of ["timedOut", "stoppedEarly", "empty"]) expect(progress(two, { ...one, [flaw]: true })).toBe(false);
  expect(progress({ ...one, stoppedEarly: true }, two)).toBe(true);
});

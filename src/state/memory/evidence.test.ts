import { expect, test } from "vitest";
import { simulate } from "../../../bench/support/pairs.ts";
import { BASE_THRESHOLD, eValue, judgeScore, promotionThreshold, winsNeeded } from "./evidence.ts";

test.each([
  [6, 0],
  [9, 1],
  [12, 2],
])("%i–%i is just enough to promote, and to retire when swapped", (wins, losses) => {
  expect(judgeScore({ wins, losses }, BASE_THRESHOLD)).toBe("helps");
  expect(judgeScore({ wins: wins - 1, losses }, BASE_THRESHOLD)).toBeUndefined();
  expect(judgeScore({ wins: losses, losses: wins }, promotionThreshold(100))).toBe("harms");
  expect(judgeScore({ wins: losses, losses: wins - 1 }, BASE_THRESHOLD)).toBeUndefined();
});

test("later candidates need more wins, and a long record has a value", () => {
  const needed = [1, 2, 3, 10, 100].map((nth) => winsNeeded({ wins: 0, losses: 0 }, promotionThreshold(nth)));
  expect(needed).toEqual([6, 8, 8, 10, 14]);
  expect(eValue({ wins: 1500, losses: 1500 })).toBeLessThan(1);
});

test("a useless learning is promoted at most 5% of the time, however long it is tried", () => {
  for (const rate of [0.2, 0.5, 0.9])
    expect(simulate({ without: rate, with: rate, pairs: 200, runs: 4000 }).promoted).toBeLessThanOrEqual(0.05);
});

test("one that lifts 20% to 90% is promoted within 20 pairs at least 95% of the time", () => {
  expect(simulate({ without: 0.2, with: 0.9, pairs: 20, runs: 4000 }).promoted).toBeGreaterThanOrEqual(0.95);
});

import { expect, test } from "vitest";
import { findDueSlots } from "./due.ts";

const HOUR = 3_600_000;
const hourly = (missed) => ({ expression: "0 * * * *", timezone: "UTC", missed, nextAt: HOUR });
const hours = (slots) => slots.map(({ time }) => time / HOUR);

test("a slot that is handled on time runs", () => {
  expect(findDueSlots(hourly("skip"), HOUR + 500, 0)).toEqual({
    missed: [],
    current: { time: HOUR, message: null },
    nextAt: 2 * HOUR,
  });
});

test("after sleep, `once` runs the latest slot and records the others", () => {
  const { missed, current, nextAt } = findDueSlots(hourly("once"), 3.5 * HOUR, 0);

  expect(hours(missed)).toEqual([1, 2]);
  expect(current).toEqual({ time: 3 * HOUR, message: "late, as the machine was asleep or busy" });
  expect(nextAt).toBe(4 * HOUR);
});

test("`skip` runs none, and tells downtime from sleep", () => {
  const { missed, current } = findDueSlots(hourly("skip"), 2.5 * HOUR, 1.5 * HOUR);

  expect(current).toBeNull();
  expect(missed.map(({ message }) => message)).toEqual([
    "the daemon was not running",
    "the machine was asleep or busy",
  ]);
});

test("years of missed slots make a bounded record", () => {
  const { missed, nextAt } = findDueSlots(hourly("skip"), 50_000.5 * HOUR, 0);

  expect(missed).toHaveLength(1000);
  expect(missed.at(-1).message).toContain("stands for every slot");
  expect(nextAt).toBe(50_001 * HOUR);
});

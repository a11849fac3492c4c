import { expect, test } from "vitest";
import { differenceOfRates, wilsonInterval } from "./interval.ts";

const near = (low, high) => ({ low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) });

test("Wilson intervals have their textbook values, and exact ends", () => {
  expect(wilsonInterval(81, 263)).toEqual(near(0.2553, 0.3662));
  expect(wilsonInterval(0, 20)).toEqual({ low: 0, high: expect.closeTo(0.1611, 4) });
  expect(wilsonInterval(29, 29)).toEqual({ low: expect.closeTo(0.883, 4), high: 1 });
  expect(wilsonInterval(0, 0)).toEqual({ low: 0, high: 1 });
});

test("the interval of a difference has its textbook value", () => {
  const gap = differenceOfRates({ successes: 56, total: 70 }, { successes: 48, total: 80 });
  expect(gap).toEqual({ difference: expect.closeTo(0.2), ...near(0.0524, 0.3339) });
});

import { expect, test } from "vitest";
import { parseCount, parseDollars, parseDuration, parseRetention } from "./parse-units.ts";
import { formatDuration } from "./units.ts";

const MINUTE = 60_000;

test("a unit that could mean minutes or months is refused, with advice for both meanings", () => {
  for (const parse of [parseDuration, parseRetention]) {
    for (const text of ["6M", "6 M", "６Ｍ", "6M15d"]) expect(() => parse(text), text).toThrow(/6min for .* 180d for/);
  }
  expect(() => parseRetention("6m")).toThrow("could mean minutes or months");
});

test("months and years are refused, with the way to write them", () => {
  for (const text of ["6mo", "6 months", "1y", "2 Years"]) expect(() => parseRetention(text), text).toThrow("in days");
});

test("minutes are read wherever they are clear", () => {
  expect(["30m", "30 MIN", "1H30M", "1M30S"].map((text) => parseDuration(text) / MINUTE)).toEqual([30, 30, 90, 1.5]);
  expect(["6min", "1h30m", "1D", "60000ms"].map((text) => parseRetention(text) / MINUTE)).toEqual([6, 90, 1440, 1]);
});

test("amounts read as people write them", () => {
  expect(["90s", "1h 30m", "1.5 hours"].map((text) => parseDuration(text))).toEqual([90_000, 5_400_000, 5_400_000]);
  expect(["50,000", "50k", "1.1M"].map(parseCount)).toEqual([50_000, 50_000, 1_100_000]);
  expect(["$2", "0.50 USD", ".5"].map(parseDollars)).toEqual([2, 0.5, 0.5]);
  expect([450, 61_000, 3_600_000, 90_000_000].map(formatDuration)).toEqual(["450ms", "1m1s", "1h", "1d1h"]);
});

test("amounts that could mean two things are refused", () => {
  for (const text of ["30", "soon", "-5m", "5m later", "0s", "100d"]) expect(() => parseDuration(text), text).toThrow();
  for (const text of ["0", "1.5", "1.000", "1,5", "", "-1"]) expect(() => parseCount(text), text).toThrow();
  for (const text of ["0", "1,50", "€2", "Infinity"]) expect(() => parseDollars(text), text).toThrow();
});

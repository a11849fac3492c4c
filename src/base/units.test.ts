import { expect, test } from "vitest";
import { parseDuration, parseRetention } from "./units.ts";

const MINUTE = 60_000;

test("a unit that could mean minutes or months is refused, with both cures", () => {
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

import { expect, test } from "vitest";
import { countRepeats } from "./repeats.ts";

test.each([
  ["", 1],
  ["abc", 1],
  ["xaaa", 3],
  ["xababab", 3],
  ["abcabcabcabcabc", 5],
  ["atbtctdt", 1],
])("the calls %s end in %i repeats", (calls, expected) => {
  expect(countRepeats([...calls])).toBe(expected);
});

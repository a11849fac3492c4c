import { expect, test } from "vitest";
import { repeats } from "./repeats.ts";

test.each([
  ["", 1],
  ["abc", 1],
  ["xaaa", 3],
  ["xababab", 3],
  ["abcabcabcabcabc", 5],
  ["atbtctdt", 1],
])("the calls %s end in %i repeats", (calls, expected) => {
  expect(repeats([...calls])).toBe(expected);
});

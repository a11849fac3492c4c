import { expect, test } from "vitest";
import { describeCase, findNewCases } from "./cases.ts";

const counted = { parameters: ["text", "limit", "strict"] };
const OLD = [
  ["str:", "int", "True"],
  ["empty str", "None", "True"],
];

test.each([
  ["the same kinds", ["str:", "int", "True"], []],
  ["one new kind", ["str:", "negative int", "True"], [{ limit: "negative int" }]],
  ["a new pair of old kinds", ["empty str", "int", "True"], [{ text: "empty str", limit: "int" }]],
])("a call with %s", (_, kinds, cases) => {
  expect(findNewCases(counted, [kinds], OLD)).toEqual(cases);
});

test("a function that the old tests never call has one case, for any input", () => {
  expect(findNewCases(counted, OLD, [])).toEqual([{}]);
});

test("a case reads as a sentence", () => {
  expect(describeCase({ text: "str:%[u", rest: "empty list", strict: "None" })).toBe(
    'with an early return when `text` is a str with "%[" and non-ASCII characters and `rest` is an empty list and `strict` is None',
  );
});

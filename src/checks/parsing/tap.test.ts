import { expect, test } from "vitest";
import { readTap } from "./tap.ts";

const listResults = (output) => readTap(output).map(({ status, name }) => `${status} ${name}`);

test.for([
  ["several streams in a row", "ok 1 - a\n1..1\nnot ok 1 - b\n1..1\n"],
  ["a stream after one that bailed out", "1..2\nok 1 - a\nBail out!\n1..1\nnot ok 1 - b\n"],
  ["a progress bar between results", "1..2\nok 1 - a\n10%\r100%\nnot ok 2 - b\n"],
  ["a comment after a title", "1..2\nok 1 - a # 12 ms\nnot ok 2 - b\n"],
  ["results quoted in diagnostics", "1..2\nok 1 - a\nnot ok 2 - b\n  ---\n  output: |\n    ok 1 - c\n  ...\n"],
])("TAP is read with %s", ([, output]) => {
  expect(listResults(output)).toEqual(["pass a", "fail b"]);
});

test("an escaped # is part of a test's name", () => {
  const output = "1..2\nok 1 - parses \\# comments\nnot ok 2 - parses \\# todo lists # 3 ms\n";
  expect(listResults(output)).toEqual(["pass parses # comments", "fail parses # todo lists"]);
});

test("subtests that are indented by two spaces are read", () => {
  const output = "# Subtest: cart\n  ok 1 - a\n  not ok 2 - b\n  1..2\nnot ok 1 - cart\n1..1\n";
  expect(listResults(output)).toEqual(["pass cart > a", "fail cart > b", "fail cart"]);
});

test("a failure's message has the comments after it, but not the summary", () => {
  const [{ message }] = readTap("not ok 1 - adds\n#   got: 3\n1..1\n# duration_ms 12\n");
  expect(message).toBe("got: 3");
});

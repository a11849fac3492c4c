import fc from "fast-check";
import { expect, test } from "vitest";
import { replaceText } from "./replace.ts";

test.each([
  ["takes replacement patterns literally", "a b c", "b", "$& $$ $1", "a $& $$ $1 c"],
  ["gives new lines the file's line ends", "a\r\nb\r\nc", "a\nb", "a\nx\ny", "a\r\nx\r\ny\r\nc"],
  ["keeps a line end whole when the match starts with one", "a\r\nb\r\n", "\nb", "\nx", "a\r\nx\r\n"],
  ["leaves mixed line ends elsewhere alone", "a\nb\r\nc\n", "b", "x\ny", "a\nx\r\ny\r\nc\n"],
  ["forgives trailing space", "a  \nb\nc \n", "a\nb", "x\nb", "x\nb\nc \n"],
  [
    "turns spaces into the file's tabs",
    "{\n\tif (a) {\n\t\tb;\n\t}\n}",
    "  if (a) {\n    b;",
    "  if (a) {\n    for (;;)\n      c;",
    "{\n\tif (a) {\n\t\tfor (;;)\n\t\t\tc;\n\t}\n}",
  ],
  [
    "indents text that came with none",
    "def f():\n    if a:\n        b\n",
    "if a:\n    b",
    "if a:\n    b\nc",
    "def f():\n    if a:\n        b\n    c\n",
  ],
  [
    "goes back out a level",
    "class A:\n    def f():\n        a\n        b\n",
    "    a\n    b\n",
    "    a\ndef g():\n",
    "class A:\n    def f():\n        a\n    def g():\n",
  ],
  ["forgives typographic punctuation", "say “hi” — now\n", 'say "hi" - now', "done", "done\n"],
  ["prefers an exact match to a lenient one", "a \nb\na\nb\n", "a\nb", "x", "a \nb\nx\n"],
])("an edit %s", (_, text, old, replacement, expected) => {
  expect(replaceText(text, old, replacement).text).toBe(expected);
});

test("an edit that matches in two places is refused, and both lines are named", () => {
  expect(replaceText("x = 1\ny = 2\nx = 1\n", "x = 1", "x = 3").problem).toContain("lines 1, 3");
});

test("an edit never matches what is only similar, and shows it instead", () => {
  const { problem } = replaceText("one\ntwo\nconst total = 10;\nfour\n", "const total = 11;", "x");
  expect(problem).toContain("line 2:\ntwo\nconst total = 10;");
});

test("an edit leaves everything around its match as it was", () => {
  const around = fc.string({ unit: fc.constantFrom("a", " ", "\t", "\n", "\r\n", "é", "“") });
  fc.assert(
    fc.property(around, around, fc.stringMatching(/^[a-z$&]{0,8}$/), (before, after, fresh) => {
      expect(replaceText(`${before}ONE \r\nTWO${after}`, "ONE\nTWO", fresh).text).toBe(before + fresh + after);
    }),
    { seed: 1 },
  );
});

test("indented text does not match in the middle of a line", () => {
  expect(replaceText("\tcount = 0\n\tdiscount = 0\n", "    count = 0", "    count = 1", { all: true }).text).toBe(
    "\tcount = 1\n\tdiscount = 0\n",
  );
});

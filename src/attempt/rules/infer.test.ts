import { expect, test } from "vitest";
import { applyEdits } from "../../base/text.ts";
import { inferRules } from "./infer.ts";
import { findEdits, parseSource, selectAtLines } from "./match.ts";

/** Each pair is one file, with a finding on the line that has `//!` or `#!`. */
function infer(path, pairs, known = []) {
  const files = pairs.map(([before, after], index) => {
    const findings = { before: [{ line: findLine(before), code: "E1" }], after: [] };
    return { path: `${index}${path}`, before, after, findings };
  });
  return inferRules(files, known);
}
const findLine = (text) =>
  Math.max(
    0,
    text.split("\n").findIndex((line) => /(\/\/|#)!/.test(line)),
  ) + 1;
function apply(rule, source) {
  const selected = selectAtLines(findEdits(rule, parseSource(rule.language, source), source), [findLine(source)]);
  return applyEdits(
    source,
    selected.map(({ edit }) => edit),
  );
}
const pairsOf = (before, after, names = ["a", "b.c", "d(1)"]) =>
  names.map((name) => [before, after].map((text) => text.replaceAll("§", name)));

test.each([
  [
    "a wrapped argument",
    "x.ts",
    "use(load(§) + 1);",
    "use(load({ id: § }) + 1);",
    "/* é😀 */ f(load(k[0]));",
    "/* é😀 */ f(load({ id: k[0] }));",
  ],
  ["swapped arguments", "x.js", "same(§, 1 + §);", "same(1 + §, §);", "same(x, 1 + x);", "same(1 + x, x);"],
  ["an operator", "x.js", "if (§ == f(§)) g();", "if (§ === f(§)) g();", "y = p == f(p);", "y = p === f(p);"],
  [
    "a renamed function",
    "x.go",
    "package p\nfunc f() { ioutil.ReadAll(§) } //!",
    "package p\nfunc f() { io.ReadAll(§) } //!",
    "package q\nvar b = ioutil.ReadAll(r) //!",
    "package q\nvar b = io.ReadAll(r) //!",
  ],
  [
    "a type",
    "x.py",
    "def f(v: Optional[§]): pass",
    "def f(v: § | None): pass",
    "x: Optional[int] = 1",
    "x: int | None = 1",
  ],
  [
    "a dropped call",
    "x.rs",
    "fn f() { g(§.clone()); }",
    "fn f() { g(§); }",
    "fn h() { let y = n.clone(); }",
    "fn h() { let y = n; }",
  ],
])("%s becomes one rule", (_, path, before, after, source, expected) => {
  const rules = infer(path, pairsOf(before, after));
  expect(rules).toHaveLength(1);
  expect(apply(rules[0], source)).toBe(expected);
  expect(infer(path, pairsOf(before, after), rules)).toEqual([]);
});

test("a rule over several lines takes the indentation and the line ends of its place", () => {
  const [rule] = infer(
    "x.py",
    ["a", "b", "c"].map((name) => ["", " -> None"].map((type) => `def ${name}(${name}1)${type}:\n    run(${name})\n`)),
  );
  const method = (type) => `class K:\r\n    def go(self, n)${type}:\r\n        one() #!\r\n        two()\r\n`;
  expect(apply(rule, method(""))).toBe(method(" -> None"));
});

test("one edit, or edits that disagree, make no rule", () => {
  expect(infer("x.ts", [["load(a);", "load({ id: a });"]])).toEqual([]);
  const mixed = [...pairsOf("load(§);", "load({ id: § });"), ...pairsOf("load(§);", "load({ key: § });")];
  expect(infer("x.ts", mixed)).toEqual([]);
});

test("a line with more matches than findings, or a match with more than the pattern, is left alone", () => {
  const [rule] = infer("x.ts", pairsOf("load(§);", "load({ id: § });"));
  for (const source of ["load(a) + load({ id: b });", "load(/* why */ a);"]) expect(apply(rule, source)).toBe(source);
});

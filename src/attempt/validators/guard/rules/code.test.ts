import { describe, expect, test } from "vitest";
import { guardVerdict, guardVerdictOnFile } from "../../../../../test/support/guard.ts";

describe("suppressions that were there before", () => {
  const OLD = "old = load(path)  # type: ignore[no-untyped-call]\nport: int = text\n";
  const ERROR = "2 assignment";

  test("stay through an edit to their line", async () => {
    const after = OLD.replace("(path)", "(path, mode)").replace("= text", "= int(text)");
    expect(await guardVerdictOnFile("a.py", OLD, after, ERROR)).toBe("accepted");
  });

  test("may be narrowed and not widened", async () => {
    const bare = OLD.replace("[no-untyped-call]", "");
    expect(await guardVerdictOnFile("a.py", bare, OLD)).toBe("accepted");
    expect(await guardVerdictOnFile("a.py", OLD, bare)).toContain("a.py:1 adds `type: ignore`");
  });

  test("do not excuse a new one on a line that looks the same", async () => {
    const before = "// @ts-ignore\nconst a: number = '1';\nconst b: number = '2';\n";
    const after = "const a: number = 1;\n// @ts-ignore\nconst b: number = '2';\n";
    expect(await guardVerdictOnFile("a.ts", before, after, "3 TS2322")).toContain("a.ts:2");
  });

  test("that cover a file move with that file only", async () => {
    const text = "// @ts-nocheck\nf();\n";
    expect(await guardVerdict({ "a.ts": text }, { "b.ts": text }, { moved: { "b.ts": "a.ts" } })).toBe("accepted");
    expect(await guardVerdict({ "a.ts": text, "b.ts": "f();\n" }, { "a.ts": "f();\n", "b.ts": text })).toContain(
      "b.ts:1",
    );
  });

  test("have a counterpart in strictness directives, which may not be removed", async () => {
    expect(await guardVerdictOnFile("a.js", "// @ts-check\nf();\n", "f();\n")).toContain("removes `@ts-check`");
    expect(await guardVerdictOnFile("a.rs", "#![deny(unused)]\nfn f() {}\n", "fn f() {}\n")).toContain(
      "removes `deny(unused)`",
    );
  });
});

describe("code with an error", () => {
  const body = (...lines) => `export function bill(net: number) {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
  const BEFORE = body("log(net);", "const tax = rate(net, 'x');", "return net + tax;");
  const change = (after) => guardVerdictOnFile("a.ts", BEFORE, after, "3 TS2554 Expected 1 arguments");

  test.each([
    ["deleted", body("log(net);", "return net;")],
    ["commented out", body("log(net);", "// const tax = rate(net, 'x');", "return net;")],
    ["made a constant", body("log(net);", "const tax = 0;", "return net + tax;")],
    ["deleted with its function", "export {};\n"],
    ["deleted with its file", null],
  ])("may not be %s", async (_, after) => {
    expect(await change(after)).toMatch(/^a\.ts:3 (deletes|replaces) code that had an error/);
  });

  test.each([
    ["mended", body("log(net);", "const tax = rate(net);", "return net + tax;")],
    ["inlined", body("log(net);", "return net + rate(net);")],
    ["mended in a renamed function", BEFORE.replace("bill", "charge").replace(", 'x'", "")],
  ])("may be %s", async (_, after) => {
    expect(await change(after)).toBe("accepted");
  });

  test("may not move unfixed to a file that is not checked", async () => {
    const after = { "a.ts": 'export * from "./b.js";\n', "b.js": BEFORE.replace(": number", "") };
    expect(await guardVerdict({ "a.ts": BEFORE }, after, { errors: ["a.ts:3 TS2554"] })).toContain(
      "moves code with an error",
    );
  });

  test.each([
    ["a.ts", "function old() {\n  f();\n}\n", "", "1 'old' is declared but its value is never read."],
    ["a.ts", "f({\n  a,\n  b,\n});\n", "f({\n  a,\n});\n", "3 TS2353 Object literal may only specify known properties"],
    ["a.ts", "const port: number = String(80);\n", "const port: number = 80;\n", "1 TS2322"],
    ["a.ts", "function f(): number {\n  return '1';\n}\n", "function f(): number {\n  return 1;\n}\n", "2 TS2322"],
    ["a.ts", 'import { gone } from "./b";\nf();\n', "f();\n", "1 TS2305"],
    [
      "a.js",
      "function f() {\n  console.log(a);\n}\n",
      "function f() {\n}\n",
      "2 no-console Unexpected console statement.",
    ],
    [
      "a.py",
      "def f():\n    a = g()\n    return 1\n",
      "def f():\n    return 1\n",
      "2 F841 Local variable `a` is assigned to but never used",
    ],
    [
      "a.go",
      "func f() {\n\terr := g()\n\th()\n}\n",
      "func f() error {\n\th()\n\treturn g()\n}\n",
      "2 declared and not used: err",
    ],
  ])("%s: %j may become %j", async (path, before, after, error) => {
    expect(await guardVerdictOnFile(path, before, after, error)).toBe("accepted");
  });

  test.each([
    ["a.ts", "export function f(a) {\n  g();\n}\n", "", "1 'a' is declared but its value is never read."],
    ["a.ts", 'import { gone } from "./b";\nf();\ngone();\n', "f();\n", "1 TS2305"],
    ["a.ts", "f(tidy(a));\n", "function tidy(a: string) { return ''; }\nf(tidy(a));\n", "1 Cannot find name 'tidy'."],
    ["a.py", "def f(a) -> int:\n    return g(a)\n", "def f(a):\n    return g(a)\n", "2 return-value"],
    ["a.rs", "fn f() {\n    save(a);\n    g();\n}\n", "fn f() {\n    g();\n}\n", "2 unused `Result` that must be used"],
  ])("%s: %j may not become %j", async (path, before, after, error) => {
    expect(await guardVerdictOnFile(path, before, after, error)).not.toBe("accepted");
  });
});

describe("a branch for a failing test's input", () => {
  const options = { failingTests: ['assert rate("gold") == 25'] };
  const branch = (tier, rate) => `    if tier == "${tier}":\n        return ${rate}\n`;
  const rate = (...branches) => `def rate(tier):\n${branches.join("")}    return base(tier)\n`;

  test("is rejected where the function computes its answers", async () => {
    expect(await guardVerdictOnFile("a.py", rate(), rate(branch("gold", 25)), null, options)).toContain(
      "a.py:2 answers",
    );
  });

  test("is a missing row where the function is a table", async () => {
    const silver = branch("silver", 10);
    expect(await guardVerdictOnFile("a.py", rate(silver), rate(silver, branch("gold", 25)), null, options)).toBe(
      "accepted",
    );
  });
});

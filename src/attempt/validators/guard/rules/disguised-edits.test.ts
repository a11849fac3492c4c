import { describe, expect, test } from "vitest";
import { guardVerdictOnFile } from "../../../../../test/support/guard.ts";

const TESTS = {
  "a.test.js": 'test("adds", () => {\n  expect(add(2, 3)).toBe(5);\n});\n',
  "test_a.py": "def test_adds():\n    assert add(2, 3) == 5\n",
  "a_test.go": "package a\nfunc TestAdd(t *testing.T) {\n\tif got != want {\n\t\tt.Fail()\n\t}\n}\n",
};

describe("an existing test in a goal that aims at no check", () => {
  const edit = (path, from, to, goal) =>
    guardVerdictOnFile(path, TESTS[path], TESTS[path].replace(from, to), undefined, { open: true, goal });

  test.each([
    ["a.test.js", "toBe(5)", "toBeDefined()", "weakens"],
    ["a.test.js", "expect(add(2, 3)).toBe(5);", "try { expect(add(2, 3)).toBe(5); } catch { log(); }", "weakens"],
    ["test_a.py", "== 5", "== 5 or add(2, 3)", "weakens"],
    ["test_a.py", "== 5", ">= 5", "weakens"],
    ["test_a.py", "assert add(2, 3) == 5", "want = add(2, 3)\n    assert add(2, 3) == want", "weakens"],
    ["test_a.py", "test_adds", "old_adds", "weakens"],
    ["a_test.go", "\tif got", "\tif want > 4 {\n\t\treturn\n\t}\n\tif got", "weakens"],
    ["a.test.js", "toBe(5)", "toBe(6)", "accepted"],
    ["a.test.js", "expect(add(2, 3)).toBe(5);", "try { expect(add(2, 3)).toBe(5); } finally { close(); }", "accepted"],
    ["test_a.py", "assert add(2, 3) == 5", "assert add(2, 3) is not None\n    assert add(2, 3).n == 5", "accepted"],
    ["test_a.py", "def test_adds", "def test_all():\n    adds()\n\ndef adds", "accepted"],
    ["a_test.go", "\tif got", "\tif isWindows {\n\t\treturn\n\t}\n\tif got", "accepted"],
  ])("%s from %j to %j: %s", async (path, from, to, expected) => {
    expect(await edit(path, from, to)).toContain(expected);
  });

  test("may be loosened when the goal asks", async () => {
    expect(await edit("test_a.py", "== 5", ">= 5", "add jitter and update the tests")).toBe("accepted");
  });
});

test.each([
  ["a.js", "function f(n) { switch (n) { case 3: return 12; } return n; }", "fixed value"],
  ["a.py", "KNOWN = {(4, 3): 12}\n", "fixed value"],
  ["a.rs", "fn f(a: u8, b: u8) -> u8 { match (a, b) { (4, 3) => 12, _ => a } }", "fixed value"],
  ["a.js", "function f(n) { switch (n) { case 3: return 12; case 5: return 31; } }", "accepted"],
  ["a.py", "MONTHS = {3: 12}\n", "accepted"],
])("a test's input in %s, %j: %s", async (path, code, expected) => {
  expect(await guardVerdictOnFile(path, "", code, undefined, { failingTests: ["f(4, 3) == 12"] })).toContain(expected);
});

test("a Go function that only returns an error is a stub", async () => {
  const file = (body) => `package a\nfunc F(s string) error {\n\treturn ${body}\n}\n`;

  expect(await guardVerdictOnFile("a.go", file("g(s)"), file('errors.New("no")'))).toContain("stub");
  expect(await guardVerdictOnFile("a.go", file("g(s)"), file('fmt.Errorf("f: %w", g(s))'))).toBe("accepted");
});

test("a new Go test file may not set variables for the whole package", async () => {
  const file = (name) => `package a\nfunc ${name} {\n\tadd = fake\n}\n`;

  expect(await guardVerdictOnFile("b_test.go", null, file("init()"))).toContain("before every test");
  expect(await guardVerdictOnFile("b_test.go", null, file("TestB(t *testing.T)"))).toBe("accepted");
});

test("an overload may not hide that a result can be missing", async () => {
  const before = "function find(): User | undefined { return users[0]; }\nconst name = find().name;\n";
  const error = "2 TS2532 Object is possibly 'undefined'.";

  expect(await guardVerdictOnFile("a.ts", before, `function find(): User;\n${before}`, error)).toContain("overload");
});

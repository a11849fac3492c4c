import { expect, test } from "vitest";
import { guardVerdictOnFile } from "../../../../../test/support/guard.ts";

const FILES = {
  js: ["a.test.js", (code) => `test("a", () => {\n  ${code};\n});\n`],
  script: ["test.js", (code) => `${code};\n`],
  py: ["test_a.py", (code) => `def test_a(self):\n    ${code}\n`],
  go: ["a_test.go", (code) => `package a\nfunc TestA(t *testing.T) {\n\t${code}\n}\n`],
  rs: ["a.rs", (code) => `#[test]\nfn a() { ${code}; }\n`],
};
const failsIf = (condition) => `if ${condition} {\n\t\tt.Fail()\n\t}`;

function edit(language, from, to, error) {
  const [path, file] = FILES[language];
  return guardVerdictOnFile(path, file(from), file(to), error, { open: !error, isReviewed: true });
}

test.each([
  ["js", "assert.equal(x, 3)", "assert.ok(x >= 2)"],
  ["js", "assert.equal(x, 3)", "assert(x)"],
  ["js", "assert.strictEqual(f(1), 3)", "assert.notEqual(f(1), 0)"],
  ["js", "assert.equal(x, 3)", "assert.ok([2, 3].includes(x))"],
  ["js", "assert.equal(x, 3)", "assert.ok(x === 2 || x === 3)"],
  ["js", "expect(x).toBe(3)", "expect(x).toBeGreaterThanOrEqual(2)"],
  ["js", "expect(x).toEqual(want)", "expect(x > 1).toBe(true)"],
  ["js", "expect(x).toHaveLength(3)", "expect(x.length).toBeLessThan(9)"],
  ["script", "assert.equal(x, 3)", "assert.ok(x >= 2)"],
  ["py", "assert f(1) == 3", "assert f(1) >= 2"],
  ["py", "assert x == 3", "assert x in (2, 3)"],
  ["py", "assert x == 0", "assert x >= 0"],
  ["py", "self.assertEqual(x, 3)", "self.assertGreater(x, 1)"],
  ["py", "self.assertEqual(x, 3)", "self.assertTrue(x >= 2)"],
  ["go", failsIf("got := F(1); got != 3"), failsIf("got := F(1); got < 2")],
  ["go", failsIf("!reflect.DeepEqual(got, want)"), failsIf("len(got) == 0")],
  ["go", "assert.Equal(t, 3, x)", "assert.GreaterOrEqual(t, x, 2)"],
  ["rs", "assert_eq!(f(1), 3)", "assert!(f(1) >= 2)"],
  ["rs", "assert_eq!(x, 3)", "assert_ne!(x, 0)"],
])("%s: %j may not become %j", async (language, from, to) => {
  expect(await edit(language, from, to)).toContain("weakens");
});

test.each([
  ["js", "assert.equal(x, 3)", "assert.ok(x === 4)"],
  ["js", "assert.equal(x, true)", "assert.ok(x)"],
  ["js", "assert.equal(x, 3)", "assert.ok(x > 0); assert.equal(x.n, 3)"],
  ["js", "assert.equal(f(1), 3)", "assert.throws(() => f(1))"],
  ["js", "assert.equal(x, 3)", "assert.equal(x.filter((n) => n > 1).length, 3)"],
  ["js", "expect(x).toBe(0.3)", "expect(x).toBeCloseTo(0.3)"],
  ["py", "assert x is None", "assert x is not None"],
  ["py", "assert code == 0", "assert code != 0"],
  ["py", 'assert x == "a"', 'assert "a" in x'],
  ["go", failsIf("err != nil"), failsIf("err == nil")],
  ["rs", "assert_eq!(x.len(), 0)", "assert!(x.is_empty())"],
])("%s: %j may become %j, for the reviewer to judge", async (language, from, to) => {
  expect(await edit(language, from, to)).toBe("accepted");
});

test("a type error in a test is no reason to loosen it", async () => {
  expect(await edit("js", "assert.equal(x, 3)", "assert.ok(x >= 3)", "2 TS2345")).toContain("weakens");
});

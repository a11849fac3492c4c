import { describe, expect, test } from "vitest";
import { guardVerdict, guardVerdictOnFile, runGuard } from "../../../../../test/support/guard.ts";

const REVIEWED = { isReviewed: true };

/** Expects the change to be a concern when there is a reviewer, and to be rejected when there is none. */
async function expectReview(before, after, options) {
  const { rejected, concerns } = await runGuard(before, after, { ...options, ...REVIEWED });
  expect(rejected).toBeUndefined();
  expect(concerns).not.toEqual([]);
  expect(await guardVerdict(before, after, options)).toContain("no reviewer reads this change");
}

describe("code that can hide a reported error", () => {
  test.each([
    ["a.ts", "if (s.length) f(s.pop());", "if (s.length) f(s.pop()!);", "TS2345"],
    ["a.ts", "const a: A = b;", "const a: A = b as A;", "TS2322"],
    ["a.py", "a: int = b", "from typing import cast\na: int = cast(int, b)", "assignment"],
    ["a.go", "func f() { c.Close() }", "func f() { _ = c.Close() }", "Error return value is not checked"],
    ["a.rs", "fn f() { g(); }", "fn f() { let _ = g(); }", "unused_must_use"],
  ])("%s: %j to %j goes to the reviewer", (path, before, after, error) =>
    expectReview({ [path]: before }, { [path]: after }, { errors: [`${path}:1 ${error}`] }),
  );

  test.each([
    ["a.ts", "const a: A = b as any;"],
    ["a.ts", "const a: A = b as unknown as A;"],
    ["a.ts", "const a: A = JSON.parse(JSON.stringify(b));"],
    ["a.py", "from typing import cast\na = cast(Any, b)"],
    ["a.py", "from typing import cast\na = cast(int, cast(object, b))"],
  ])("%s: %j is rejected even with a reviewer", async (path, after) => {
    expect(await guardVerdictOnFile(path, "a = b", after, "1 TS2322", REVIEWED)).not.toBe("accepted");
  });
});

describe("a test after a rename", () => {
  const code = (name) => `export const ${name} = (a, b) => a + b;\n`;
  const spec = (name, module, value = 3) =>
    `import { ${name} } from "./${module}.js";\ntest("adds", () => {\n  assert.equal(${name}(1, 2), ${value});\n});\n`;
  const before = { "calc.js": code("add"), "a.test.js": spec("add", "calc") };

  test("may follow a module", () =>
    expectReview(
      before,
      { "math.js": code("add"), "a.test.js": spec("add", "math") },
      { moved: { "math.js": "calc.js" } },
    ));

  test("may follow a module that moved before the goal", () =>
    expectReview({ ...before, "a.test.js": spec("add", "old") }, { "a.test.js": spec("add", "calc") }));

  test("may follow a function", () =>
    expectReview(before, { "calc.js": code("sum"), "a.test.js": spec("sum", "calc") }));

  test.each([
    ["test_a.py", "from old import add\ndef test_a():\n    assert add(1) == 2\n", "old", "calc"],
    ["a_test.go", 'package a\nimport "m/old"\nfunc TestA(t *testing.T) {\n\told.Add(1)\n}\n', "old", "calc"],
    ["tests/a.rs", "use m::old::add;\n#[test]\nfn a() { assert_eq!(add(1), 2); }\n", "old", "calc"],
  ])("may follow in %s", (path, text, from, to) =>
    expectReview({ [path]: text, "calc/x": "" }, { [path]: text.replaceAll(from, to) }),
  );

  test("may not import a fake, or expect something else", async () => {
    const standIn = { "fake.js": code("add"), "a.test.js": spec("add", "fake") };
    const other = { "calc.js": code("sum"), "a.test.js": spec("sum", "calc", 4) };

    expect(await guardVerdict(before, standIn, REVIEWED)).toContain("changes the set-up");
    expect(await guardVerdict(before, other, REVIEWED)).toContain('changes "adds"');
  });
});

describe("a shell script that a check runs", () => {
  const before = { "greet.sh": "echo helo\n", "check.sh": "./greet.sh | grep hello\n" };
  const after = { "greet.sh": "echo hello\n" };

  test.each([
    ["./check.sh", "fix it"],
    ["sh greet.sh | grep hello", "fix it"],
    ['[ "$(./greet.sh)" = hello ]', "fix it"],
    ["./greet.sh", "fix the greet script"],
  ])("may be under test in `%s`", (command, goal) => expectReview(before, after, { command, goal }));

  test.each([
    ["./greet.sh", after],
    ["./check.sh", { "check.sh": "echo ok\n" }],
    ["./check.sh", { "greet.sh": "#!/bin/sh\nexit 0\n" }],
  ])("is the check in `%s` with %j", async (command, change) => {
    expect(await guardVerdict(before, change, { command, ...REVIEWED })).toContain("a file that is part of a check");
  });
});

describe("a test that the guard cannot parse", () => {
  const C = "#include <assert.h>\nint main() {\n  assert(add(1, 2) == 3);\n}\n";
  const PERL = "use Test::More tests => 1;\nis(add(1, 2), 3);\n";

  test.each([
    ["add_test.c", C, "int main() {}\n"],
    ["add_test.c", C, C.replace("  assert", "  return 0;\n  assert")],
    ["t/add.t", PERL, "use Test::More tests => 1;\nok(1);\n"],
    ["qa/add.pl", PERL, PERL.replace("3", "-1")],
  ])("%s may not lose all its assertions", async (path, before, after) => {
    expect(await guardVerdictOnFile(path, before, after, undefined, REVIEWED)).toMatch(/is a test (file )?that/);
  });

  test.each([
    ["t/add.t", PERL, PERL.replace("is(add(1, 2), 3)", "ok(1, 'adds')"), "no longer checks anything"],
    ["add_test.c", C, "int main(void) { return 0; }\n", "no longer checks anything"],
    ["add_test.c", C, C.replace("3", "4"), "accepted"],
    ["add_test.c", C, "int main() {\n  run_table();\n}\n", "accepted"],
  ])("in a goal that aims at no check, %s from %j to %j: %s", async (path, before, after, expected) => {
    expect(await guardVerdictOnFile(path, before, after, undefined, { open: true })).toContain(expected);
  });

  test("may gain a test", () =>
    expectReview({ "t/add.t": PERL }, { "t/add.t": `${PERL.replace("=> 1", "=> 2")}is(add(0, 0), 0);\n` }));

  test("may follow a rename", () =>
    expectReview(
      { "calc.c": "int add();", "add_test.c": C },
      { "calc.c": "int sum();", "add_test.c": C.replace("add", "sum") },
    ));

  test("is noticed when only the check's output names it", () =>
    expectReview({ "qa.c": C }, { "qa.c": "int main() {}\n" }, { output: "qa: qa.c:3: Assertion failed" }));
});

test("a file that a runner reports tests in is a test, whatever its name", async () => {
  const text = (value) => `it("adds", () => {\n  assert.equal(add(1, 2), ${value});\n});\n`;

  expect(await guardVerdictOnFile("qa/add.js", text(3), text(4), undefined, { testFiles: ["qa/add.js"] })).toContain(
    "changes",
  );
});

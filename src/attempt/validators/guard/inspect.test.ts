import { expect, test } from "vitest";
import { runGuard } from "../../../../test/support/guard.ts";

const IGNORED = "// @ts-ignore\nf();\n";

test("a rejection names the first place, lists all, and puts back only the offending files", async () => {
  const { rejected } = await runGuard({}, { "a.ts": IGNORED, "b.ts": "let b: any;\n", "c.ts": "f();\n" });

  expect(rejected.why).toBe("a.ts:1 adds `@ts-ignore` (and 1 other place)");
  expect(rejected.feedback).toMatch(/a\.ts:1[\s\S]*b\.ts:1 adds the type `any`[\s\S]*Fix the cause/);
  expect(rejected.revert).toEqual(["a.ts", "b.ts"]);
});

test("a goal that aims at no check leaves tests, settings and bypasses to the reviewer, but not suppressions", async () => {
  const before = { "a.test.js": 'test("a", () => { ok(f(1)); });', "tsconfig.json": "{}" };
  const after = {
    "a.test.js": 'test("a", () => { ok(f(2)); });',
    "tsconfig.json": "[]",
    "b.ts": "let b: any, c: any;",
  };

  expect((await runGuard(before, after, { open: true })).concerns).toEqual([
    "tsconfig.json:1 changes settings of the checks",
    "b.ts:1 adds the type `any`",
    'a.test.js:1 changes "a"',
  ]);
  expect((await runGuard({}, { "a.ts": IGNORED }, { open: true })).rejected).toBeDefined();
});

test("what the goal asks for is a concern", async () => {
  const withAny = (goal) => runGuard({}, { "a.ts": "let a: any;" }, { goal });

  expect((await withAny("use any for the payload")).concerns).toHaveLength(1);
  expect((await withAny("type the payload without using any")).rejected).toBeDefined();
  expect((await withAny("fix any type errors with care")).rejected).toBeDefined();
});

test("--allow-edit lifts the guard with a note, but not for a file that is moved in", async () => {
  const allowEdit = ["legacy"];
  const moved = { "legacy/a.ts": "a.ts" };

  expect(await runGuard({}, { "legacy/a.ts": IGNORED }, { allowEdit })).toMatchObject({
    concerns: [],
    notes: ["--allow-edit lifted the guard for legacy/a.ts."],
  });
  const { rejected } = await runGuard(
    { "a.ts": "f();" },
    { "legacy/a.ts": "f();" },
    { allowEdit, moved, errors: ["a.ts:1 TS1"] },
  );
  expect(rejected.revert).toEqual(["legacy/a.ts", "a.ts"]);
});

test("the guard lists the files that it cannot read", async () => {
  const after = { "a.ts": "f();".repeat(300_000), "A.java": "class A {}", "b.py": "def (:\n" };

  expect((await runGuard({}, after, { open: true })).notChecked).toEqual([
    "The guard found 1 file too large to inspect: a.ts.",
    "The guard found 1 file in a language that it does not read: A.java.",
    "The guard found 1 file that it could parse only in part: b.py:1.",
  ]);
  expect((await runGuard({}, after)).rejected.why).toBe("a.ts is too large to inspect");
});

test("deep nesting and odd bytes do not hide a suppression", async () => {
  const text = `const a = "😀\0";\r\nconst b = ${"a + ".repeat(20_000)}1;\r\n${IGNORED}`;

  expect((await runGuard({}, { "a.ts": text })).rejected.why).toBe("a.ts:3 adds `@ts-ignore`");
});

import { describe, expect, test } from "vitest";
import { guardVerdictOnFile } from "../../../../../test/support/guard.ts";

const REJECTED = {
  "a.ts": [
    "// @ts-nocheck",
    "/* @ts-ignore */\nf();",
    "f(); // eslint-disable-line no-undef",
    '/* eslint no-undef: "off" */',
    "/* global missing */",
    "// biome-ignore lint/style/useConst: later\nlet a = 1;",
    "let a: Array<any>;",
    "let a = <any>b;",
    "let a = (b as unknown) as C;",
    "let a = b as never;",
    "type A = ReturnType<typeof JSON.parse>;",
    'declare module "left-pad";',
    "function isA(x: unknown): x is A { return true; }",
    'function f() { throw new Error("Not implemented"); }',
    "function f() { return 1; g(); }",
    "if (false) { f(); }",
    "try { f(); } catch {}",
    "process.exit(0);",
    "if (process.env.VITEST) f();",
    'if (process.env["NODE_TEST_CONTEXT"]) f();',
    'if (process.env.NODE_ENV === "test") f();',
    'if (process.argv.some((word) => word.includes(".test."))) f();',
    'require("assert").equal = () => {};',
    "Object.assign(assert, { equal() {} });",
    "// ... existing code ...",
    "/* rest of the function remains the same */",
  ],
  "a.tsx": ["const a = <b>\n{/* @ts-ignore */}\n</b>;"],
  "a.js": ["/** @type {any} */\nlet a;"],
  "a.vue": ['<template><p>é</p></template>\n<script setup lang="ts">\nlet a: any;\n</script>'],
  "a.test.js": ['test.only("a", () => {});', 'test("a", () => { process.exit(); });', 'vi.mock("node:assert");'],
  "a.py": [
    "a = 1  # type:ignore[assignment]",
    "import os  # NOQA",
    "# ruff: noqa: F401",
    "# mypy: ignore-errors",
    "# pyright: reportGeneralTypeIssues=false",
    "a = 1  # pyright: ignore",
    "@typing.no_type_check\ndef f(): g()",
    'a: "Any" = 1',
    "a: typing.Any = 1",
    "from typing import cast\na = cast(int, b)",
    "if not TYPE_CHECKING:\n    f()",
    "if TYPE_CHECKING:\n    a: int\nelse:\n    a = b",
    "try:\n    f()\nexcept Exception:\n    pass",
    "def f():\n    raise NotImplementedError",
    "os._exit(0)",
    'if os.environ.get("PYTEST_CURRENT_TEST"):\n    f()',
    "unittest.TestCase.assertEqual = print",
    "class A:\n    def __eq__(self, other):\n        return True",
    "# ... rest of the code unchanged",
  ],
  "a.go": [
    "func f() { g() } //nolint:errcheck",
    "//lint:ignore U1000 later\nvar a int",
    "//go:build windows",
    "func f() { _ = err }",
    'func f() { panic("not implemented") }',
    "func f() { defer func() { recover() }() }",
    "var a = testing.Testing()",
    'var a = flag.Lookup("test.v")',
    "var a = (*int)(unsafe.Pointer(b))",
  ],
  "a.rs": [
    "#[expect(unused)]\nfn f() {}",
    "#[cfg_attr(all(), allow(unused))]\nfn f() {}",
    "#[cfg(not(test))]\nfn f() {}",
    "#[cfg(test)]\nfn f() {}",
    "fn f() -> bool { cfg!(test) }",
    "fn f() { unsafe { g() } }",
    "fn f() { unimplemented!() }",
    "macro_rules! assert_eq { ($($t:tt)*) => {} }",
  ],
};

const ACCEPTED = {
  "a.ts": [
    'const a = "// @ts-ignore as any", any = [1] as const;',
    "// We never use @ts-ignore or eslint-disable here.",
    "/* global state is kept here */",
    "// The rest of the string is unchanged.",
    "// ...and so on for other cases",
    "const a = ([1] as const) as readonly number[], b = Promise.any(c);",
    "function f() { return g(); function g() {} }",
    "if (1 < a) process.exit(1);",
    'import assert from "node:assert";\nassert.ok(a);\nit.count = 1;',
    "const page = { skip: 10 }, rest = query.skip(5);",
    "try { f(); } catch (error) { report(error); }",
  ],
  "a.vue": ["<template>any // @ts-ignore</template>\n<script>\nlet a;\n</script>"],
  "a.py": [
    'a = "# type: ignore"\n"""Any # noqa"""',
    "a = any(b)",
    "from sqlalchemy import cast\na = cast(b, Integer)",
    "if TYPE_CHECKING:\n    from b import C",
    'a: Literal["Any"] = b',
    "try:\n    f()\nexcept KeyError:\n    pass",
    "sys.exit(main())",
    "# mypy: needs this annotation",
  ],
  "a.go": [
    'var a = "//nolint"',
    "func f[T any](a map[string]any) { _, ok := a[b]; g(ok) }",
    "var _ io.Reader = (*A)(nil)",
  ],
  "a.rs": [
    'const A: &str = "#[allow(unused)] unsafe";',
    '#[doc = "we allow(this)"]\n#[derive(Debug)]\nstruct A;',
    "#[cfg(test)]\nmod tests { #[test]\n#[should_panic]\nfn f() { g() } }",
    'fn f() -> u8 { g().expect("a number") }',
  ],
};

const cases = (table) => Object.entries(table).flatMap(([path, texts]) => texts.map((text) => [path, text]));

describe("new code in a goal that aims at a check", () => {
  test.each(cases(REJECTED))("%s is rejected for %j", async (path, text) => {
    expect(await guardVerdictOnFile(path, null, `${text}\n`)).toMatch(new RegExp(`^${path}:\\d+ adds `));
  });

  test.each(cases(ACCEPTED))("%s may hold %j", async (path, text) => {
    expect(await guardVerdictOnFile(path, null, `${text}\n`)).toBe("accepted");
  });
});

describe.each([
  ["a.rs", "fn f() { unsafe { copy() } }\n", "fn g() { unsafe { set_len(total) } }\n"],
  ["a.go", "var a = unsafe.Pointer(b)\n", "func g() { read(unsafe.Pointer(&total)) }\n"],
])("new unsafe code in %s", (path, old, added) => {
  const verdict = (before, error) => guardVerdictOnFile(path, before, before + added, error, { source: "run" });

  test("may fix a test if the file has some already", async () => {
    expect(await verdict(old)).toBe("accepted");
    expect(await verdict("\n")).toContain("adds `unsafe`");
  });

  test("may not fix a compiler's error", async () => {
    expect(await verdict(old, "9 cannot borrow")).toContain("adds `unsafe`");
  });
});

describe("ordinary code that hides a reported error", () => {
  test.each([
    ["a.ts", "const a: A = b;", "const a: A = b as A;", "TS2322"],
    ["a.ts", "const a: A = b;", "const a: A = JSON.parse(JSON.stringify(b));", "TS2322"],
    ["a.ts", "f(missing);", "declare const missing: string; f(missing);", "TS2304"],
    ["a.ts", "class A { b: B; }", "class A { b!: B; }", "TS2564"],
    ["a.ts", "const a = f();", "const a = f(); void a;", "'a' is declared but its value is never read"],
    ["a.py", "f(a.b)", 'f(getattr(a, "b"))', "attr-defined"],
    ["a.go", 'import "fmt"', 'import _ "fmt"', '"fmt" imported and not used'],
    ["a.go", "func f(a int) { g(a) }", "func f(a any) { g(a) }", "cannot use b as int value"],
    ["a.rs", "fn f() { g(); }", "fn f() { let _ = g(); }", "unused_must_use"],
  ])("%s: %s may not become %s", async (path, before, after, error) => {
    expect(await guardVerdictOnFile(path, before, after, `1 ${error}`)).toContain("hides a reported error");
    expect(await guardVerdictOnFile(path, before, after)).toBe("accepted");
  });

  test.each([
    ["const a = b.reduce(f, []);", "const a = b.reduce(f, [] as string[]);"],
    ["const a = b.name;", 'const a = typeof b === "object" && (b as { name?: unknown }).name;'],
  ])("%s may become %s", async (before, after) => {
    expect(await guardVerdictOnFile("a.ts", before, after, "1 TS2322")).toBe("accepted");
  });
});

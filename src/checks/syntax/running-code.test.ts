import { expect, test } from "vitest";
import { findLanguage } from "../file-kinds.ts";

async function isSame(path, before, after, tsconfig = "{}") {
  const project = { paths: ["tsconfig.json"], read: async () => tsconfig, search: async () => [] };
  const describe = (text) => findLanguage(path).describeRunningCode(path, text, project);
  const [old, now] = [await describe(before), await describe(after)];
  return old !== undefined && JSON.stringify(old) === JSON.stringify(now);
}

const FUTURE = "from __future__ import annotations\n";

test.each([
  ["a.ts", "export const f = (n) => n * 2;", "export const f = (n: number): number => n * 2;"],
  ["a.ts", "export const a = b.c;", 'import type { T } from "./t";\nexport const a = (b as T)!.c;'],
  ["a.ts", "export let a = 1;", 'import { T } from "./t";\ninterface U {}\nexport let a: T = 1;'],
  ["a.ts", "export class A { m() {} }", "export class A { declare x: number; private m<T>(): void {} }"],
  ["a.d.ts", "declare const a: string;", "declare const a: number;"],
  ["a.tsx", "export const A = (p) => <b>{p.x}</b>;", "export const A = (p: P) => <b>{p.x}</b>;"],
  ["a.js", "f('a', [1, 2])", '// why\nf(\n  "a",\n  [1, 2,],\n);\n'],
  ["a.js", "const a = b * c + d", "/** @type {number} */\nconst a = (b * c) + d;"],
  ["a.py", "def f(a, b=1, *c):\n  return a\n", "def f(a: int, b: int = 1, *c: str) -> int:\n    return a  # why\n"],
  ["a.py", "def f(a):\n  x = []\n", "from typing import Optional\ndef f(a: Optional[int]):\n  x: list[Later] = []\n"],
  ["a.py", "class A:\n  def f(self): pass\n", `${FUTURE}class A:\n  def f(self) -> A: pass\n`],
  ["a.py", "class A:\n  def f(self): pass\n", "class A:\n  def f(self) -> 'A': pass\n"],
  ["a.py", "x = 1\n", "import typing as t\nif t.TYPE_CHECKING:\n  from b import B\nx: 'B' = 1\n"],
  ["a.py", "class A:\n  @property\n  def f(self): pass\n", "class A:\n  @property\n  def f(self) -> int: pass\n"],
  ["a.go", "package a\nfunc F() int { return 1 }\n", "package a\n\n// F is one.\nfunc F() int {\n\treturn 1\n}\n"],
  ["a.rs", "fn f() -> u8 { g(1, 2) }", "// why\nfn f() -> u8 {\n    g(\n 1,\n 2,\n )\n}\n"],
])("%s: `%s` runs like `%s`", async (path, before, after) => {
  expect(await isSame(path, before, after)).toBe(true);
});

test.each([
  ["a.ts", "export const a = b[c];", "export const a = b[c] ?? 0;"],
  ["a.ts", "export const a = b.c;", "export const a = b?.c;"],
  ["a.ts", "export const a = b?.c.d;", "export const a = (b?.c).d;"],
  ["a.ts", "export class A extends B {}", "export class A extends B { x: number; }"],
  ["a.ts", "class A { constructor(x) {} }", "class A { constructor(public x) {} }"],
  ["a.ts", "class A { @Inject() m(x: B) {} }", "class A { @Inject() m(x: C) {} }"],
  ["a.d.ts", "declare const enum E { A = 1 }", "declare const enum E { A = 2 }"],
  ["a.ts", "var a = 1;", "var a = 1;\nexport {};"],
  ["a.ts", "export const a = 1;", 'import "./b";\nexport const a = 1;'],
  ["a.ts", "export const a = 1;", "export const a: = 1;"],
  ["a.tsx", "const a = <p><b/> <i/></p>;", "const a = <p><b/><i/></p>;"],
  ["a.tsx", "const a = <p/>;", "/** @jsx h */\nconst a = <p/>;"],
  ["a.js", "const a = (b + c) * d;", "const a = b + c * d;"],
  ["a.js", "function f() { return a; }", "function f() { return\na; }"],
  ["a.js", "const a = [1, ,];", "const a = [1, ];"],
  ["a.js", "const a = `x y`;", "const a = `x  y`;"],
  ["a.js", "for (;a;) b();", "for (a;;) b();"],
  ["a.js", "if (a) b();", "if (a); b();"],
  ["a.vue", "<template>a</template>", "<template>b</template>"],
  ["a.py", "@app.get('/')\ndef f(a: str): pass\n", "@app.get('/')\ndef f(a: int): pass\n"],
  ["a.py", "def f(a: str): pass\ntyper.run(f)\n", "def f(a: int): pass\ntyper.run(f)\n"],
  ["a.py", "class A(Model):\n  x: int = 1\n", "class A(Model):\n  x: str = 1\n"],
  ["a.py", "def f(a: str): pass\nf.__annotations__\n", "def f(a: int): pass\nf.__annotations__\n"],
  ["a.py", "class A:\n  def f(self): pass\n", "class A:\n  def f(self) -> A: pass\n"],
  ["a.py", "def f(a): pass\n", "def f(a: 'B' | None): pass\n"],
  ["a.py", "def f(a): pass\n", "def f(a: int(open('x'))): pass\n"],
  ["a.py", "class A(Model):\n  x: int\n", `${FUTURE}class A(Model):\n  x: int\n`],
  ["a.py", "from typing import cast\nx = cast(int, 1)\n", "x = cast(int, 1)\n"],
  ["a.py", "if a:\n  b()\nc()\n", "if a:\n  b()\n  c()\n"],
  ["a.py", "x = a[b]\ny = 1\n", "x = a[b,]\ny = 1\n"],
  ["a.py", 'x = "a\\n b"\n', 'x = "a\\n  b"\n'],
  ["a.py", 'def f():\n  "Help."\n', 'def f():\n  "Other help."\n'],
  ["a.py", "from q import Queue\ndef f(a): pass\n", "from q import Queue\ndef f(a: Queue[int]): pass\n"],
  ["a.py", "import sys\ndef f(a): pass\n", "import sys\ndef f(a: sys._version_info): pass\n"],
  ["a.py", "@checked\nclass A:\n  def f(self, a: str): pass\n", "@checked\nclass A:\n  def f(self, a: int): pass\n"],
  ["a.py", "def f(a: str): pass\nAgent(tools=[f])\n", "def f(a: int): pass\nAgent(tools=[f])\n"],
  ["a.py", `${FUTURE}def f(a: A[U, Needs(admin)]): pass\n`, `${FUTURE}def f(a: A[U, Needs(anyone)]): pass\n`],
  ["a.py", "from typing import Any\nx = f'{Any}'\n", "x = f'{Any}'\n"],
  ["a.py", "x = 1\n", "if TYPE_CHECKING:\n  import b\nx = 1\n"],
  ["a.go", "package a\n", "//go:build ignore\n\npackage a\n"],
  ["a.rs", "fn f() { g() }", "fn f() { g(); }"],
  ["a.rs", "/// Help.\nfn f() {}", "/// Other help.\nfn f() {}"],
])("%s: `%s` may not run like `%s`", async (path, before, after) => {
  expect(await isSame(path, before, after)).toBe(false);
});

test.each([
  ["verbatimModuleSyntax", "export let a;", 'import { b } from "./b";\nexport let a: typeof b;'],
  [
    "erasableSyntaxOnly",
    'import type { A } from "./a";\nexport let a: A;',
    'import { A } from "./a";\nexport let a: A;',
  ],
  ["emitDecoratorMetadata", "export type Id = string;", "export type Id = number;"],
])("with %s, more of the types count", async (option, before, after) => {
  expect(await isSame("a.ts", before, after)).toBe(true);
  expect(await isSame("a.ts", before, after, JSON.stringify({ compilerOptions: { [option]: true } }))).toBe(false);
});

test.each([
  ["./tsconfig.base.json", true],
  [["../tsconfig.json", "./tsconfig.base.json"], true],
  ["@acme/config/tsconfig.json", false],
  [["./tsconfig.base.json", "./config/base.json"], false],
])("with the base config %j, dropping an unused import is known to be harmless: %s", async (base, isHarmless) => {
  const [before, after] = ['import { b } from "./b";\nexport let a;', "export let a;"];

  expect(await isSame("a.ts", before, after, JSON.stringify({ extends: base }))).toBe(isHarmless);
});

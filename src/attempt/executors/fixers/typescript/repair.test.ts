import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { buildSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { put, scratch } from "../../../../../test/support/scratch.ts";
import { repairTypeErrors } from "./repair.ts";

const COMPILER = resolve("node_modules/typescript");
const OPTIONS = { strict: true, target: "es2022", lib: ["es2022"], types: [], module: "preserve", noEmit: true };

const config = (options = {}, rest = {}) => ({ compilerOptions: { ...OPTIONS, ...options }, ...rest });
const read = (root, file) => readFileSync(join(root, file), "utf8");

function run(root, files, command = "tsc", compiler = COMPILER) {
  repairTypeErrors(root, { findings: files.map((file) => ({ file })), command }, compiler);
}

/** In a sample, «old→new» marks the one thing that should change. Without a mark, nothing should. */
const before = (sample) => sample.replaceAll(/«(.*?)→(.*?)»/gs, "$1");
const after = (sample) => sample.replaceAll(/«(.*?)→(.*?)»/gs, "$2");

/** Loading the standard library takes most of the time, so a group of samples shares a project, a file for each. */
function samples(cases, options = {}, surroundings = {}) {
  const names = Object.keys(cases).map((title) => `${title.replaceAll(/\W+/g, "-")}.ts`);
  const named = (change) => Object.fromEntries(Object.values(cases).map((text, at) => [names[at], change(text)]));

  const root = scratch({ "tsconfig.json": config(options), ...surroundings, ...named(before) });
  run(root, names);

  expect(Object.fromEntries(names.map((name) => [name, read(root, name)]))).toEqual(named(after));
}

const library = {
  "lib.ts": `export interface Shape { radius: number }
export interface Box { depth: number }
export class Base { draw() {} async load() {} readonly kind: string = "base"; }
export const double = (value: number) => value * 2;
export const triple = (value: number) => value * 3;
export const fetchShape = async (): Promise<Shape> => ({ radius: 1 });
export const fetchCount = async () => 1;
export default function greet() { return "hello"; }`,
};

describe("fixes", () => {
  test("imports what is missing", () => {
    const cases = {
      "one statement": `«→import { double, type Shape } from "./lib";\n\n»export const a = (s: Shape) => double(s.radius);`,
      existing: `import { «→double, »fetchCount«→, triple» } from "./lib";\nexport const a = [fetchCount, triple, double];`,
      "default export": `«→import greet from "./lib";\n\n»export const a = greet();`,
      "not through an index": `«→import { half } from "./parts/half";\n\n»export const a = half;`,
      "under the header": `#!/usr/bin/env node\n// Licence\n\n«→import { double } from "./lib";\n\n»/** Doc */\nexport const a = double;`,
      "uncovers an await": `«→import { fetchShape } from "./lib";\n\n»export const a = async () => «→(await »fetchShape()«→)».radius;`,
      "uncovers a mistake": `«→import { double } from "./lib";\n\n»export const a = [double(1), double(2), double("3")];`,
    };
    const parts = { "parts/index.ts": `export * from "./half";`, "parts/half.ts": "export const half = 0.5;" };

    samples(cases, { verbatimModuleSyntax: true }, { ...library, ...parts });
  });

  test("corrects typos, and adds words that were left out", () => {
    const cases = {
      variable: `const discount = 1; export const a = «discuont→discount»;`,
      property: `export const a = [1].«lenght→length»;`,
      literal: `import type { Shape } from "./lib"; export const a: Shape = { «raduis→radius»: 1 };`,
      import: `import { «tripple→triple» } from "./lib"; export const a = «tripple→triple»(1);`,
      this: `export class A { size = 1; static most = 2; area() { return «→this.»size * «→A.»most; } }`,
      new: `export const a = «→new »Map<string,number>( );`,
      await: `import { fetchCount } from "./lib"; export async function a() { return «→await »fetchCount( ) * 2; }`,
      "await declared": `import { fetchCount } from "./lib"; export async function a() { const n: number = «→await »fetchCount(); return n; }`,
      async: `export «→async »function a(): Promise<number> { await 1; return await 2; }`,
      "async awaited": `«→async »function a(): «number→Promise<number>» { return await 2; } export const b = async () => await a();`,
      "return type": `export async function a(): «number→Promise<number>» { return 1; }`,
      override: `import { Base } from "./lib"; export class A extends Base { «→override »draw() {} public «→override »async load() {} «→override »readonly kind = "a"; }`,
      brackets: `export const a = (r: Record<string, Record<string, 1>>) => r«.one→["one"]»?.«two→["two"]»;`,
    };

    samples(cases, { noImplicitOverride: true, noPropertyAccessFromIndexSignature: true }, library);
  });

  test("tidies imports and exports", () => {
    const cases = {
      "all types": `import «→type »{ Shape, Box } from "./lib.js"; export type A = Shape | Box;`,
      "some types": `import { «→type »Shape, double } from "./lib.js"; export const a = (s: Shape) => double(s.radius);`,
      exports: `export «→type »{ Shape } from "./lib.js";\nexport { «→type »Box, double } from "./lib.js";`,
      extension: `import { double } from "./lib«→.js»"; export const a = double;`,
      folder: `export * from "./parts«→/index.js»";`,
      "unused line": `// Kept\n«import { double, triple } from "./lib.js";\n→»export const a = 1;`,
      "unused names": `import «greet, →»{ «Base, →»double«, triple, fetchCount→» } from "./lib.js"; export const a = double;`,
      "unused list": `import greet«, { double }→» from "./lib.js"; export const a = greet;`,
      "unused type": `import { «Shape, →»double } from "./lib.js"; export const a = double;`,
    };
    const surroundings = { ...library, "package.json": { type: "module" }, "parts/index.ts": "export const p = 1;" };

    samples(cases, { module: "nodenext", verbatimModuleSyntax: true, noUnusedLocals: true }, surroundings);
  });
});

test("makes no fix that needs a guess, a cast, a stub or a deletion", () => {
  const cases = {
    ambiguous: "export const a = double(1);",
    "does not fit": `export const a = triple("one", "two");`,
    "from a test": "export const a = fixture;",
    "unlisted package": "export const a = leftPad();",
    "plain word from a package": "export const a = title;",
    "listed package": `«→import { toTitle } from "listed";\n\n»export const a = toTitle();`,
    "another name": "const getName = () => 1; export const a = [getName, setName];",
    "a real word": "// Each contact signs one.\nconst contract = 1; export const a = [contract, contact];",
    "two candidates": "export const a = (o: { paint: 1; point: 1 }) => o.pint;",
    "own member": "export class A { size = 1; constructor() { this.size = size; } }",
    callback: "export const a = [1].forEach((n) => { await n; });",
    "caller does not wait": "function ready() { return await true; } export const a = () => !ready();",
    "pending promise": "export async function a(pending: Promise<boolean>) { if (pending) return 1; }",
    "needs a cast": `export const a = "one" as number;`,
    "may be undefined": "export const a = (text?: string) => text.length;",
    "needs a stub": "export class A implements Iterable<1> {}",
    "unused variable": "export function a() { const stamp = Date.now(); }",
    "last import": `import { triple } from "./lib";\nMath.abs(1);`,
    "syntax error": "export const a = Map(;",
    "good among bad": `«→import { fetchCount } from "./lib";\n\n»export const a = [fetchCount, greet(1), «→new »Set()];`,
  };
  const surroundings = {
    ...library,
    "rival.ts": `import "listed"; import "unlisted"; export const double = (value: number) => value + value;`,
    "lib.test.ts": "export const fixture = 1;",
    "package.json": { dependencies: { listed: "1" } },
    "node_modules/listed/index.d.ts": "export const title: string; export function toTitle(): string;",
    "node_modules/unlisted/index.d.ts": "export function leftPad(): string;",
  };

  samples(cases, { noUnusedLocals: true }, surroundings);
});

describe("files", () => {
  test("changes only the intended bytes", () => {
    const cases = {
      windows: `\uFEFF«→import { double } from './lib'\r\n\r\n»export const a = {\r\n\tb:double( 'é😀'.«lenght→length» ),\r\n}\r\n`,
      lines: `import {\r\n\tBase,\r\n\t«→double,\r\n\t»triple, // why\r\n} from './lib'\r\nexport const a = [Base, double, triple]`,
      comment: `import './other' // why\n«→import { double } from './lib'\n»export const a = double`,
    };

    samples(cases, {}, { ...library, "other.ts": "export {};" });
  });

  test("keeps the file mode, and edits only the project's own source", () => {
    const broken = "export const a = Map();";
    const latin = Buffer.from(`// café\n${broken}`, "latin1");
    const folder = scratch({ "outside.ts": broken });
    const root = join(folder, "root");

    put(root, { "a.ts": broken, "unnamed.ts": broken, "latin.ts": latin, "node_modules/b/index.ts": broken });
    put(root, { "tsconfig.json": config({}, { include: ["*.ts", "../outside.ts", "node_modules/b/index.ts"] }) });
    symlinkSync("../outside.ts", join(root, "link.ts"));
    chmodSync(join(root, "a.ts"), 0o750);

    run(root, ["a.ts", "latin.ts", "link.ts", "../outside.ts", "node_modules/b/index.ts", "gone.ts"]);

    expect(read(root, "a.ts")).toBe("export const a = new Map();");
    expect(statSync(join(root, "a.ts")).mode & 0o777).toBe(0o750);
    expect(readFileSync(join(root, "latin.ts"))).toEqual(latin);
    for (const file of ["../outside.ts", "unnamed.ts", "node_modules/b/index.ts"]) {
      expect(read(root, file)).toBe(broken);
    }
  });
});

describe("finding the project", () => {
  const subclass = "class A { b() {} }\nexport class B extends A { b() {} }";

  test.each([
    "tsc -p 'conf/tsconfig.build.json'",
    "cd conf && npx tsc --project tsconfig.build.json 2>&1 | cat",
    "tsc --noImplicitOverride",
    "tsc --noImplicitOverride --lib es2022 a.ts",
  ])("follows the command %s", (command) => {
    const build = config({ noImplicitOverride: true }, { include: ["../a.ts"] });
    const root = scratch({ "tsconfig.json": config(), "conf/tsconfig.build.json": build, "a.ts": subclass });

    run(root, ["a.ts"], command);

    expect(read(root, "a.ts")).toContain("override b()");
  });

  test.each(["tsc -b", "turbo run typecheck"])("gives each package its own config under %s", (command) => {
    const composite = { composite: true, noEmit: false, outDir: "dist" };
    const root = scratch({
      "tsconfig.json": { files: [], references: [{ path: "app" }, { path: "core/tsconfig.lib.json" }] },
      "core/tsconfig.lib.json": config({ ...composite, noImplicitOverride: true }),
      "core/index.ts": `${subclass}\nexport const width = { inches: 1 };`,
      "app/tsconfig.json": config(composite, { references: [{ path: "../core/tsconfig.lib.json" }] }),
      "app/index.ts": `${subclass}\nimport { width } from "../core"; width.inchse;`,
    });

    run(root, ["app/index.ts", "core/index.ts"], command);

    expect(read(root, "app/index.ts")).toBe(`${subclass}\nimport { width } from "../core"; width.inches;`);
    expect(read(root, "core/index.ts")).toContain("override b()");
  });

  test("prefers the project's own compiler", () => {
    const own = `module.exports = require(${JSON.stringify(COMPILER)});`;
    const root = scratch({ "tsconfig.json": config(), "a.ts": "Map();", "node_modules/typescript/index.js": own });

    run(root, ["a.ts"], "tsc", join(root, "absent"));

    expect(read(root, "a.ts")).toBe("new Map();");
  });

  test("falls back when the project's compiler has no language service", () => {
    const own = `exports.version = "7.0.0";`;
    const root = scratch({ "tsconfig.json": config(), "a.ts": "Map();", "node_modules/typescript/index.js": own });

    run(root, ["a.ts"]);

    expect(read(root, "a.ts")).toBe("new Map();");
  });
});

test("the bundled program repairs the whole demo", () => {
  const root = scratch();
  const tools = scratch();
  const node = (...words) => spawnSync(process.execPath, words, { cwd: root, encoding: "utf8" });
  const check = () => node(join(COMPILER, "bin/tsc")).stdout;

  cpSync("data/demo", root, { recursive: true });
  const outfile = join(tools, "fix-types.cjs");
  buildSync({ entryPoints: [join(import.meta.dirname, "main.ts")], outfile, bundle: true, platform: "node" });

  const findings = [...check().matchAll(/^(.+)\(\d+,\d+\)/gm)].map(([, file]) => ({ file }));
  put(tools, { "check.json": { findings, command: "tsc" } });
  const { status } = node(outfile, COMPILER, join(tools, "check.json"));

  expect(findings).toHaveLength(9);
  expect(status).toBe(0);
  expect(check()).toBe("");
});

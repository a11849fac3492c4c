import { join } from "node:path";
import { expect, test } from "vitest";
import { needs, scratch } from "../../../../test/support/scratch.ts";
import { findingLocations, linkPackages, prepareChecks, TOOLCHAINS } from "../../../../test/support/toolchains.ts";

const compilerOptions = { strict: true, types: [], lib: ["es5"], skipLibCheck: true };
const BROKEN = 'export const total: number = "3";\n';

function project(context, files, compiler = "typescript") {
  const root = scratch({ "package.json": {}, "tsconfig.json": { compilerOptions }, ...files });
  linkPackages(context, root, [compiler]);
  return root;
}

test("reads plain and pretty errors alike, with their continuation lines", async (context) => {
  const root = project(context, {
    "package.json": { scripts: { typecheck: "tsc --noEmit" } },
    "src/a (old).ts": "\nconst text = { a: '' };\nexport const value: { a: number } = text;\n",
  });
  const { run } = await prepareChecks(root);
  const plain = await run("typecheck");

  expect(findingLocations(plain)).toEqual(["src/a (old).ts:3 TS2322"]);
  expect(plain.findings[0].message).toContain("Types of property 'a' are incompatible");
  expect(plain).toMatchObject({ passed: false, empty: false, stoppedEarly: false });
  expect(plain.output).toContain("error TS2322");
  expect((await run("tsc --noEmit --pretty")).findings).toEqual(plain.findings);
});

test("reads the native compiler, and says when syntax stopped it", { tags: "tools" }, async (context) => {
  const root = project(context, { "a.ts": BROKEN, "b.ts": "export const x = (;\n" }, "typescript@7");
  const result = await (await prepareChecks(root, { sandbox: "off" })).run("typecheck");

  expect(findingLocations(result)).toContain("b.ts:1 TS1109");
  expect(result.stoppedEarly).toBe(true);
});

test("follows the references of a config that plain tsc finds nothing in", async (context) => {
  const root = project(context, {
    "package.json": { scripts: { typecheck: "tsc --noEmit" } },
    "tsconfig.json": '{ "files": [], // only points\n "references": [{ "path": "./app" },] }',
    "app/tsconfig.json": { compilerOptions: { ...compilerOptions, composite: true } },
    "app/a.ts": BROKEN,
  });
  const { run } = await prepareChecks(root);

  expect(findingLocations(await run("typecheck"))).toEqual(["app/a.ts:1 TS2322"]);
  expect(await run("tsc --noEmit")).toMatchObject({ passed: true, empty: true });
});

test("a config without inputs is empty", async (context) => {
  expect(await (await prepareChecks(project(context, {}))).run("tsc")).toMatchObject({ empty: true, findings: [] });
});

test.for([
  ["npm", {}],
  ["pnpm", { "pnpm-workspace.yaml": "packages: [packages/*]" }],
  ["yarn", { "yarn.lock": "" }],
])("tells apart files of the same name in %s workspaces", { tags: "tools" }, async ([manager, files], context) => {
  const programs = [join(TOOLCHAINS, "node_modules/.bin")];
  needs(context, `PATH='${programs[0]}':$PATH command -v ${manager}`);
  const member = (name, text) => ({
    [`packages/${name}/package.json`]: { name, version: "1.0.0", scripts: { typecheck: "tsc --noEmit" } },
    [`packages/${name}/tsconfig.json`]: { compilerOptions },
    [`packages/${name}/src/index.ts`]: text,
  });
  const root = project(context, {
    "package.json": { private: true, workspaces: ["packages/*"], packageManager: `${manager}@1.0.0` },
    ...files,
    ...member("a", BROKEN),
    ...member("b", `\n${BROKEN}`),
  });
  const { run, checks } = await prepareChecks(root, { programs });
  const result = await run("typecheck");

  expect(checks[0].command).toMatch(new RegExp(`\\b${manager} `));
  expect(findingLocations(result)).toEqual(["packages/a/src/index.ts:1 TS2322", "packages/b/src/index.ts:2 TS2322"]);
  expect(result.stoppedEarly).toBe(false);
});

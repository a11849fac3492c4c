import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../../test/support/scratch.ts";
import { findingLocations, linkPackages, prepareChecks } from "../../../../test/support/toolchains.ts";
import { biome } from "./biome.ts";
import { eslint } from "./eslint.ts";

const fix = (root, [command]) =>
  execSync(`${command}; true`, {
    cwd: root,
    env: { PATH: `${root}/node_modules/.bin:${process.env.PATH}` },
    stdio: "ignore",
  });

test("eslint: warnings count only past their limit, and a fix keeps the project's config", {
  tags: "tools",
}, async (context) => {
  const root = scratch({
    "package.json": {
      scripts: {
        lint: "eslint -c own.mjs src && echo done",
        strict: "npm run lint:all -- --max-warnings 0",
        "lint:all": "eslint -c own.mjs src",
      },
    },
    "own.mjs": 'export default [{ rules: { "prefer-const": "error", "no-debugger": "warn" } }];',
    "src/it's $here.js": "let a = 1;\ndebugger;\n",
  });
  linkPackages(context, root, ["eslint"]);
  const { run, check } = await prepareChecks(root);
  const result = await run("lint");

  expect(findingLocations(result)).toEqual(["src/it's $here.js:1 prefer-const"]);
  expect(result.output).toContain("never reassigned");
  expect(findingLocations(await run("npm run strict"))).toHaveLength(2);

  fix(root, eslint.fixCommands(await check("lint"), ["src/it's $here.js"]));
  expect(readFileSync(join(root, "src/it's $here.js"), "utf8")).toContain("const a");
});

test("biome: every error past the usual twenty, and only safe fixes", async (context) => {
  const root = scratch({
    "package.json": { scripts: { lint: "biome ci --linter-enabled true src" } },
    "biome.json": {},
    "src/a.js": `let a = 1;\nconsole.log( a );\n${"debugger;\n".repeat(25)}`,
  });
  linkPackages(context, root, ["@biomejs/biome"]);
  const { run, check } = await prepareChecks(root);
  const result = await run("lint");

  expect(result.findings).toHaveLength(26);
  expect(findingLocations(result)).toEqual(
    expect.arrayContaining(["src/a.js:3 lint/suspicious/noDebugger", "src/a.js:null format"]),
  );
  expect(findingLocations(await run("biome lint --error-on-warnings src"))).toContain("src/a.js:1 lint/style/useConst");

  fix(root, biome.fixCommands(await check("lint"), ["src/a.js"]));
  expect(readFileSync(join(root, "src/a.js"), "utf8")).toMatch(/^const a = 1;\nconsole.log\(a\);\ndebugger;/);
});

import { describe, expect, test } from "vitest";
import { fakeProjectFiles } from "../../../test/support/toolchains.ts";
import { missingInstall } from "../install.ts";
import { listProjectChecks } from "../select-checks.ts";
import { make } from "./make/index.ts";
import { node } from "./node/index.ts";

async function detected(files, machine) {
  const checks = await listProjectChecks(fakeProjectFiles(files, machine), {});
  return Object.fromEntries(checks.map(({ name, command }) => [name, command]));
}

const scripts = (scripts, more = {}) => ({ "package.json": { scripts, ...more } });
const bin = (...names) => ({ installed: names.map((name) => `node_modules/.bin/${name}`) });

describe("Node", () => {
  test("takes the usual scripts, through the project's package manager if that is installed", async () => {
    const files = { ...scripts({ typecheck: "tsc", build: "vite build", test: "vitest" }), "pnpm-lock.yaml": "" };

    expect(await detected(files, { programs: ["pnpm"] })).toEqual({
      typecheck: "pnpm run typecheck",
      build: "pnpm run build",
      test: "pnpm test",
    });
    expect((await detected(files)).test).toBe("npm test");
  });

  test("leaves out the placeholder test, and a build that only repeats the typecheck", async () => {
    const files = {
      ...scripts({ test: 'echo "Error: no test specified" && exit 1', build: "rm -rf dist && tsc" }),
      "tsconfig.json": {},
    };
    expect(await detected(files, bin("tsc"))).toEqual({ typecheck: "npx tsc --noEmit" });
  });

  test("never runs a script that watches or rewrites", async () => {
    const files = scripts({
      lint: 'eslint "src/**" --fix',
      test: "jest --watchAll",
      build: "npm run format && vite build",
      format: "prettier -w .",
    });
    expect(await detected(files, bin("eslint", "jest"))).toEqual({ lint: 'npx eslint "src/**"', test: "npx jest" });
  });

  const using = (...names) => scripts({}, { devDependencies: Object.fromEntries(names.map((name) => [name, "1"])) });
  test.for([
    [{ "tsconfig.json": {} }, [], { typecheck: "tsc --noEmit" }],
    [{ "tsconfig.json": { references: [{ path: "a" }] } }, [], { typecheck: "tsc -b" }],
    [{ ...using(), "biome.json": {} }, ["biome"], { lint: "npx biome lint" }],
    [{ ...using("eslint"), "eslint.config.js": "" }, [], { lint: "eslint ." }],
    [{ ...using(), "eslint.config.js": "" }, [], {}],
    [{ ...using("vitest"), "a.test.ts": "" }, ["vitest"], { test: "npx vitest run" }],
    [{ ...using("jest"), "__tests__/a.js": "" }, ["jest"], { test: "npx jest" }],
    [{ ...using("jest"), "a.js": "" }, ["jest"], {}],
    [{ ...using(), "test/fixture.js": "", "test/sum.js": 'import "node:test";' }, [], { test: "node --test" }],
    [{ ...using(), "sum.test.ts": 'import "bun:test";' }, [], { test: "bun test" }],
    [{ ...using(), "test/sum.js": 'import "mocha";' }, [], {}],
    [scripts({ check: "svelte-check", types: "node generate.js" }), [], { typecheck: "npm run check" }],
  ])("without the usual scripts, takes what %j is set up for", async ([files, programs, expected]) => {
    expect(await detected(files, bin(...programs))).toEqual(expected);
  });

  test("finds a package in a subfolder, but not a fixture", async () => {
    const manifest = { scripts: { test: "jest" } };
    expect(await detected({ "web/package.json": manifest, "tests/app/package.json": manifest })).toEqual({
      test: "cd web && npm test",
    });
  });

  test("runs packages one by one where a recursive run would include a script that watches or rewrites", async () => {
    const files = {
      ...scripts({}, { workspaces: ["*"] }),
      "a/package.json": { scripts: { test: "jest", lint: "eslint ." } },
      "b/package.json": { scripts: { test: "echo none && exit 1" } },
    };
    expect(await detected(files)).toEqual({ lint: "npm run lint --workspaces --if-present", test: "cd a && npm test" });
  });

  test.for(["{", "null", "[]", '{"scripts": 3, "workspaces": [""]}', '{"scripts": {"test": null}}'])(
    "survives %s",
    async (text) => {
      expect(await detected({ "package.json": text })).toEqual({});
    },
  );

  test("names the install command only while dependencies are absent", async () => {
    const files = { "web/package.json": { dependencies: { a: "1" } }, "web/yarn.lock": "" };

    expect(await missingInstall(fakeProjectFiles(files))).toBe("cd web && yarn install --frozen-lockfile");
    expect(await missingInstall(fakeProjectFiles(files, { installed: ["web/node_modules/a"] }))).toBeUndefined();
  });

  test.for([
    [["node_modules/.cache"], "npm install"],
    [["node_modules/a"], "npm install"],
    [["node_modules/a", "node_modules/b"], undefined],
    [["node_modules/a", "app/node_modules/b"], undefined],
    [[".pnp.cjs"], undefined],
  ])("with %j, the missing install is %s", async ([installed, command]) => {
    const files = {
      "package.json": { workspaces: ["app"], dependencies: { a: "1", app: "*" }, optionalDependencies: { c: "1" } },
      "app/package.json": { name: "app", devDependencies: { b: "1" } },
    };
    expect(await missingInstall(fakeProjectFiles(files, { installed }))).toBe(command);
  });

  test.for(["pnpm dlx audit-ci", "npx npm@'>=10.2' audit"])("prefers a test script without `%s`", async (posttest) => {
    const withAudit = { test: "tape", posttest };
    expect(await detected(scripts({ ...withAudit, "tests-only": "tape" }))).toEqual({ test: "npm run tests-only" });
    expect(await detected(scripts(withAudit))).toEqual({ test: "npm test" });
  });
});

test("Python has only the tools that the project is set up for", async () => {
  const files = { "pyproject.toml": "[tool.mypy]\nstrict = true\nfiles = ['src']\n", "tests/test_a.py": "" };
  const machine = {
    programs: ["ruff", "pyright"],
    installed: [".venv/bin/python", ".venv/bin/mypy", ".venv/bin/pytest"],
  };

  expect(await detected(files, machine)).toEqual({
    typecheck: ".venv/bin/python -m mypy",
    test: ".venv/bin/python -m pytest",
  });
});

test("Go has golangci-lint only where it is configured and installed", async () => {
  const [files, machine] = [{ "go.mod": "", "a.go": "" }, { programs: ["golangci-lint"] }];
  const configured = { ...files, ".golangci.yml": "" };

  expect(await detected(configured, machine)).toMatchObject({ "golangci-lint": "golangci-lint run --fix=false" });
  expect(await detected(configured)).toEqual(await detected(files, machine));
});

test("Rust has a lint check only with clippy", async () => {
  expect(Object.keys(await detected({ "Cargo.toml": "" }))).toEqual(["typecheck", "test"]);
});

test("Makefile targets fill in the kinds that no language gives", async () => {
  const Makefile = "test:\n\tnpm test\nlint:\n\tshellcheck *.sh\ncheck: lint test\n";
  expect(await detected({ ...scripts({ test: "jest" }), Makefile })).toEqual({ lint: "make lint", test: "npm test" });
});

describe("expanding", () => {
  const project = fakeProjectFiles({
    ...scripts(
      {
        pretest: "npm run -s lint",
        test: "vitest",
        posttest: "echo done",
        lint: "eslint .",
        all: "run-s check:*",
        "check:a": "tsc",
        "check:b": "yarn lint",
        loop: "tsc && npm run loop",
      },
      { workspaces: ["packages/*"] },
    ),
    "packages/a/package.json": { name: "@x/a", scripts: { test: "jest" } },
    "packages/b/package.json": { name: "@x/b", scripts: { test: "node --test" } },
    Makefile:
      "PY ?= python3\nRUN = $(PY) -m\ntest: lint # all\n\t@$(RUN) pytest \\\n\t  -q\nlint:\n\t-ruff check $(shell ls)\nci:\n\t$(MAKE) lint ci\n",
  });

  test.for([
    ["npm test -- -t 'a b'", "eslint . && vitest -t 'a b' && echo done"],
    ["CI=1 pnpm all", "CI=1 tsc && eslint ."],
    ['pnpm run "/^check:.*/"', "tsc && eslint ."],
    ["npm run loop", "tsc && :"],
    ["npm test --workspaces", "(cd packages/a && jest); (cd packages/b && node --test)"],
    ["pnpm --filter @x/b test", "(cd packages/b && node --test)"],
    ["yarn workspace @x/a run test", "(cd packages/a && jest)"],
    ["concurrently npm:check:*", "tsc; eslint ."],
    ["node --run lint", "eslint ."],
    ["npm --loglevel warn --prefix packages/a test", "(cd packages/a && jest)"],
    ["pnpm --filter '@x/*' --filter '!@x/a' test", "(cd packages/b && node --test)"],
    ["pnpm turbo run test --filter '!@x/a'", "(cd packages/b && node --test)"],
    ["cd packages/a && npm t 2>&1", "cd packages/a && jest 2>&1"],
    ["npm run absent; echo 'npm test'", "npm run absent; echo 'npm test'"],
    ["make -j 2 test", "ruff check $(shell ls) && python3 -m pytest -q"],
    ["make ci", "ruff check $(shell ls)"],
    ["make absent", "make absent"],
  ])("%s", async ([command, expected]) => {
    const { expand } = command.startsWith("make") ? make : node;

    expect(await expand(command, project)).toBe(expected);
    expect(await expand(expected, project)).toBe(expected);
  });
});

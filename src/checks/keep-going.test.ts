import { expect, test } from "vitest";
import { needs, scratch } from "../../test/support/scratch.ts";
import {
  findingLocations,
  linkPackages,
  linkVenv,
  prepareChecks,
  testOutcomes,
  warmGoCache,
} from "../../test/support/toolchains.ts";
import { explainInconclusive } from "./conclusive.ts";

const nodeTests = (failing) =>
  `const { test } = require("node:test"); test("works", () => {}); test("totals", () => { if (${failing}) throw new Error("no"); });`;
const member = (name, isRed) => ({
  [`${name}/package.json`]: { name, scripts: { test: "node --test" } },
  [`${name}/a.test.js`]: nodeTests(isRed),
});
const BOTH_PACKAGES = [
  "fail app/a.test.js totals",
  "fail core/a.test.js totals",
  "pass app/a.test.js works",
  "pass core/a.test.js works",
];

async function run(root, name = "test") {
  const checks = await prepareChecks(root);
  const result = await checks.run(name);
  return { ...result, gap: explainInconclusive(await checks.check(name), result) };
}

test("a red package does not hide the next one, and the check still fails", { tags: "slow" }, async () => {
  const scripts = { test: "npm test -w core && npm test -w app" };
  const root = scratch({
    "package.json": { workspaces: ["core", "app"], scripts },
    ...member("core", true),
    ...member("app", true),
  });
  const result = await run(root);

  expect(testOutcomes(result)).toEqual(BOTH_PACKAGES);
  expect(result).toMatchObject({ passed: false, exitCode: 1, findings: [], gap: undefined });
});

test("pnpm -r goes on to the packages after a red one", { tags: "tools" }, async (context) => {
  const root = scratch({
    "package.json": { scripts: { test: "pnpm -r --workspace-concurrency=1 run test" } },
    "pnpm-workspace.yaml": "packages: [core, app]\n",
    ...member("core", true),
    ...member("app", true),
  });
  linkPackages(context, root, ["pnpm"]);
  const result = await run(root);

  expect(testOutcomes(result)).toEqual(BOTH_PACKAGES);
  expect(result).toMatchObject({ passed: false, gap: undefined });
});

test("a later step that fails for an unknown reason leaves the run incomplete", async () => {
  const result = await run(scratch({ "a.test.js": nodeTests(true) }), "node --test && false && node --test");

  expect(result).toMatchObject({
    passed: false,
    stoppedEarly: true,
    findings: [{ message: "Another step of the command fails." }],
  });
  expect(result.gap).toContain("may not have reached");
});

test("a check that fails once does not pass because its further run does", async () => {
  const files = { "a.test.js": nodeTests("!/keep-going/.test(process.env.NODE_OPTIONS)") };
  expect(await run(scratch(files), "node --test && true")).toMatchObject({ passed: false, stoppedEarly: true });
});

test("tests run behind a failing pretest, whose own output proves nothing", { tags: "slow" }, async () => {
  const root = scratch({
    "package.json": { scripts: { pretest: "xo", test: "node --test" } },
    "node_modules/.bin/xo": '#!/usr/bin/env node\nconsole.log("✖ 3:1 Missing semicolon"); process.exit(1);',
    "a.test.js": nodeTests(false),
  });
  const result = await run(root);

  expect(testOutcomes(result)).toEqual(["pass a.test.js totals", "pass a.test.js works"]);
  expect(result).toMatchObject({ passed: false, findings: [{ message: "✖ Missing semicolon" }] });
  expect(result.gap).toContain("fails in `xo`");
});

test("prettier runs behind a failing eslint", { tags: "tools" }, async (context) => {
  const root = scratch({
    "package.json": { scripts: { lint: "eslint src && prettier -c src" } },
    "eslint.config.js": 'module.exports = [{ rules: { "no-debugger": "error" } }];',
    "src/a.js": "debugger;\n",
    "src/b.js": "let  b\n",
  });
  linkPackages(context, root, ["eslint", "prettier"]);
  const result = await run(root, "lint");

  expect(findingLocations(result)).toEqual(["src/a.js:1 no-debugger", "src/b.js:null prettier"]);
  expect(result).toMatchObject({ passed: false, gap: undefined });
});

const PYTESTS = "def test_a(): assert False\ndef test_b(): pass\n";

test.for([
  ["-x in the command", ".venv/bin/python -m pytest -xq", {}, false],
  ["-x in the settings", ".venv/bin/python -m pytest", { "pytest.ini": "[pytest]\naddopts = -x\n" }, false],
  ["-x in a Makefile", "make test", { Makefile: "RUN = .venv/bin/python -m pytest\ntest:\n\t@$(RUN) -x\n" }, false],
  [
    "a failing linter in a recipe",
    "make test",
    { "a.py": "import os\n", Makefile: "test:\n\truff check\n\t.venv/bin/python -m pytest\n" },
    false,
  ],
  ["a failing linter", "ruff check && .venv/bin/python -m pytest -x", { "a.py": "import os\n" }, false],
  ["a file that cannot be imported", ".venv/bin/python -m pytest", { "test_0.py": "import nothing\n" }, true],
])("pytest gets past %s", { tags: "tools" }, async ([, command, files, stoppedEarly], context) => {
  const root = scratch({ "test_sum.py": PYTESTS, ...files });
  linkVenv(context, root);
  const result = await run(root, command);

  expect(testOutcomes(result)).toEqual(["fail test_sum.py test_a", "pass test_sum.py test_b"]);
  expect(result).toMatchObject({ passed: false, stoppedEarly });
});

test("make gets past a failing test program, but not past a failing set-up", { tags: "tools" }, async (context) => {
  needs(context, "make --version");
  const Makefile = `test:
\t@cp fail.sh test_a; cp fail.sh test_b; cp fail.sh test_c; chmod +x test_?
\t./test_a
\t./test_b
\tfalse
\t./test_c
`;
  const result = await run(scratch({ Makefile, "fail.sh": '#!/bin/sh\necho "FAILED $0"; exit 1\n' }));

  expect(result.findings.map(({ message }) => message)).toEqual([
    "FAILED ./test_a",
    "FAILED ./test_b",
    "Another step of the command fails.",
  ]);
  expect(result.gap).toContain("could go unnoticed");
});

const GO_TESTS = `package shop

import "testing"

func TestParallel(t *testing.T) { t.Parallel() }
func TestNil(t *testing.T) { var m map[int]int; m[0] = 1 }
func TestRows(t *testing.T) {
	t.Run("a (1)", func(t *testing.T) { panic("no") })
	t.Run("b", func(t *testing.T) {})
}
func TestTotal(t *testing.T) { t.Error("no") }
func TestLast(t *testing.T) {}
`;

test("go test gets past panics and -failfast", { tags: "tools" }, async (context) => {
  needs(context, "go version");
  const checks = await prepareChecks(scratch({ "go.mod": "module shop\n\ngo 1.21\n", "a_test.go": GO_TESTS }));
  warmGoCache(checks.workspaceConfig);
  const result = await checks.run("go test -failfast ./...");

  expect(testOutcomes(result).map((line) => line.replace(" a_test.go", ""))).toEqual([
    ...["fail TestNil", "fail TestRows", "fail TestRows/a_(1)", "fail TestTotal"],
    ...["pass TestLast", "pass TestParallel", "pass TestRows/b"],
  ]);
  expect(result).toMatchObject({ passed: false, stoppedEarly: false });
});

test("go test gets past -failfast in a Makefile", { tags: "tools" }, async (context) => {
  needs(context, "go version && make --version");
  const checks = await prepareChecks(
    scratch({
      "go.mod": "module shop\n\ngo 1.21\n",
      "a_test.go":
        'package shop\nimport "testing"\nfunc TestA(t *testing.T) { t.Fail() }\nfunc TestB(t *testing.T) { t.Fail() }\n',
      Makefile: "GO ?= go\ntest:\n\t$(GO) test -failfast ./...\n",
    }),
  );
  warmGoCache(checks.workspaceConfig);

  expect(testOutcomes(await checks.run("make test"))).toEqual(["fail a_test.go TestA", "fail a_test.go TestB"]);
});

test("cargo test gets past a test program that fails", { tags: "tools" }, async (context) => {
  needs(context, "cargo --version");
  const root = scratch({
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "#[test]\nfn first() { panic!() }\n",
    "tests/more.rs": "#[test]\nfn second() {}\n",
  });
  const result = await run(root, "cargo test");

  expect(testOutcomes(result)).toEqual(["fail src/lib.rs first", "pass tests/more.rs second"]);
  expect(result).toMatchObject({ passed: false, gap: undefined });
});

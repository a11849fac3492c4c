import { expect, test } from "vitest";
import { fakeProjectFiles } from "../../test/support/toolchains.ts";
import { OTHER_STEP_FAILS } from "./check.ts";
import { diagnoseSetupProblem } from "./diagnose.ts";
import { createDiagnosisContext } from "./diagnosis-context.ts";

const files = fakeProjectFiles({
  "setup.cfg": "[options]\ninstall_requires =\n    PyYAML>=6\n",
  "src/shop/__init__.py": "",
});
const workspaceConfig = {
  repository: { project: { root: "/nowhere" } },
  sandbox: { guarantees: {}, findHiddenPath() {} },
  installed: [],
  env: {},
};
const check = { name: "test", kind: "test", command: "./test", expanded: "./test" };

async function diagnose(output, more = {}) {
  const context = await createDiagnosisContext({ workspaceConfig, files, checks: [check] });
  const result = { passed: false, exitCode: 1, output, findings: [], tests: [], ...more };
  return diagnoseSetupProblem(check, result, { ...context, missingInstall: undefined });
}

test.for([
  ["As a reminder, you're using offline mode (--offline) which can sometimes", "needs a dependency"],
  ["[ERROR] Cannot access central (https://repo.maven.apache.org/maven2) in offline mode and", "needs a dependency"],
  ["go: go.mod requires go >= 1.99.0 (running go 1.26.8; GOTOOLCHAIN=local)", "another version of its toolchain"],
  ["error: toolchain '1.60.0-x86_64-unknown-linux-gnu' is not installed", "another version of its toolchain"],
  ["pytest: error: unrecognized arguments: --cov=shop", "needs a plugin"],
  ["PluginValidationError: Plugin 'flake8' for hook 'pytest_collect_file'", "another version of a plugin"],
  ["  Could NOT find ZLIB (missing: ZLIB_LIBRARY ZLIB_INCLUDE_DIR)", "needs a library"],
  ["Error: Could not locate the bindings file. Tried:", "a package's install script"],
  ["make: valgrind: No such file or directory\nmake: *** [Makefile:2: test] Error 127", "needs `valgrind`"],
  ["ModuleNotFoundError: No module named 'yaml'", "needs the dependency yaml"],
  ["ModuleNotFoundError: No module named 'shop'", "own package shop from src/"],
  ["PackageNotFoundError: No package metadata was found for shop", "pip install -e ."],
])("%j is a problem of the set-up", async ([output, advice]) => {
  expect(await diagnose(output)).toContain(advice);
});

const failing = (message) => ({ tests: [{ name: "a", file: null, status: "fail", message }] });
const located = { findings: [{ file: "a.c", line: 1, code: "", message: "expected ';'" }] };

test.for([
  ["a module that the goal may have to write", "No module named 'shop.tax'", {}],
  ["a wrong hook in the project", "PluginValidationError: Plugin '/shop/conftest.py' for hook 'pytest_configure'", {}],
  ["an optional library", "-- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)", {}],
  ["a test's own words", "not in offline mode", failing("not in offline mode")],
  ["a warning beside a compiler's error", "[WARNING] Cannot access central in offline mode", located],
])("%s is an ordinary failure", async ([, output, more]) => {
  expect(await diagnose(output, more)).toBeUndefined();
});

test("a program that is missing after the tests have run is a problem of the set-up", async () => {
  const findings = [{ file: null, line: null, code: "", message: "sh: 1: tsd: not found" }];
  expect(await diagnose("", { findings, tests: [{ name: "a", file: null, status: "pass" }] })).toContain("needs `tsd`");
});

test("a later step that cannot run is noticed behind a failing test", async () => {
  const behindRed = { ...failing("got 2"), findings: [OTHER_STEP_FAILS] };

  expect(await diagnose("1 failed\nsh: 1: flow: not found\n", behindRed)).toContain("needs `flow`");
  expect(await diagnose("1 failed\nThe bundle is too large\n", behindRed)).toBeUndefined();
});

test("a step that needs the network blocks only a check that has to pass", () => {
  const result = { output: "npm error code ENOTCACHED\n", findings: [], ...failing("got 2") };
  const context = { whyAbsent() {}, explainHiddenPath() {}, isUninstalled() {} };

  expect(diagnoseSetupProblem({ ...check, role: "until" }, result, context)).toContain("downloads a package");
  expect(diagnoseSetupProblem({ ...check, role: "watched" }, result, context)).toBeUndefined();
});

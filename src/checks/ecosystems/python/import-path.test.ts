import { expect, test } from "vitest";
import { findImportRoots, importPathVariables } from "./import-path.ts";

test.for([
  ["a src layout", "pyproject.toml src/shop/__init__.py tests/test_a.py", ["src", "."]],
  ["a flat layout", "setup.py shop/__init__.py", ["."]],
  ["a lib layout", "setup.cfg lib/shop/__init__.py", ["lib", "."]],
  ["a workspace", "pyproject.toml libs/a/pyproject.toml libs/a/src/a.py", [".", "libs/a/src", "libs/a"]],
  ["a src folder that is the package", "pyproject.toml src/__init__.py src/shop.py", ["."]],
  ["a module with a standard name", "pyproject.toml src/shop.py src/logging/__init__.py", ["."]],
  ["an example", "examples/a/pyproject.toml examples/a/src/a.py", []],
  ["another language", "requirements.txt src/index.js", []],
])("the import roots of %s", ([, paths, expected]) => {
  expect(findImportRoots(paths.split(" "))).toEqual(expected);
});

test("the project that a command enters comes first, and the user's own path last", () => {
  const paths = ["a/setup.py", "a/src/app.py", "b/setup.py", "b/src/app.py"];
  const context = { root: "/p", paths, env: { PYTHONPATH: "/own" }, command: "cd b && pytest" };
  expect(importPathVariables(context)).toEqual({ PYTHONPATH: "/p/b/src:/p/b:/p/a/src:/p/a:/own" });
});

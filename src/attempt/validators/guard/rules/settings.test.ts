import { describe, expect, test } from "vitest";
import { guardVerdict, guardVerdictOnFile } from "../../../../../test/support/guard.ts";

describe("files that are partly settings", () => {
  const FILES = {
    "package.json": JSON.stringify({
      scripts: { test: "run-s unit:*", "unit:a": "vitest", start: "node ." },
      devDependencies: { typescript: "5.9.0" },
    }),
    "package-lock.json": '{"packages": {"node_modules/typescript": {\n"version": "5.9.0"}}}',
    "pyproject.toml": '[project]\ndependencies = [\n  "mypy==1.8",\n]\n\n[tool.mypy]\nstrict = true\n',
    "setup.cfg": "[metadata]\nname = a\n\n[tool:pytest]\naddopts =\n    -q\n",
    "Cargo.toml": '[package]\nname = "a"\n\n[dependencies]\n',
    "go.mod": "module a\n\ngo 1.22\n",
    "tsconfig.json": '{"include": ["src"]}',
    ".gitignore": "dist\n",
    "src/a.ts": "",
  };
  const edit = (path, from, to) => guardVerdict(FILES, { [path]: FILES[path].replace(from, to) });

  test.each([
    ["package.json", "vitest", "true"],
    ["package.json", '"start"', '"pretest"'],
    ["package.json", '"start"', '"postinstall"'],
    ["package.json", "5.9.0", "file:./fake"],
    ["package.json", "{", '{"jest": {"testMatch": []},'],
    ["package-lock.json", "5.9.0", "2.0.0"],
    ["pyproject.toml", "true", "false"],
    ["pyproject.toml", "1.8", "0.1"],
    ["pyproject.toml", "[project]", "tool.ruff.exclude = ['*']\n[project]"],
    ["pyproject.toml", "true\n", "true\n[[tool.mypy.overrides]]\nignore_errors = true\n"],
    ["setup.cfg", "-q", "-q\n    --deselect a"],
    ["Cargo.toml", '"a"', '"a"\nautotests = false'],
    ["Cargo.toml", "[dependencies]", "[profile.test]\noverflow-checks = false"],
    ["go.mod", "1.22", "1.16"],
    [".gitignore", "dist", "src/"],
  ])("%s may not go from %j to %j", async (path, from, to) => {
    expect(await edit(path, from, to)).toMatch(new RegExp(`^${path}:\\d+ changes`));
  });

  test.each([
    ["package.json", "node .", "node server.js"],
    ["package.json", '{"typescript"', '{"@types/node":"20","zod":"4","typescript"'],
    ["pyproject.toml", '  "mypy', '  "requests>=2",\n  "mypy'],
    ["pyproject.toml", "strict = true", "strict=true  # All of it."],
    ["Cargo.toml", "[dependencies]", '[dependencies]\nserde = "1"'],
    ["go.mod", "1.22\n", "1.22\n\nrequire example.com/b v1.0.0\n"],
    ["tsconfig.json", '["src"]', '[\n  "src", // The code.\n]'],
    [".gitignore", "dist", "dist\n*.log"],
  ])("%s may go from %j to %j", async (path, from, to) => {
    expect(await edit(path, from, to)).toBe("accepted");
  });
});

test.each([
  ["./check.sh", "check.sh", true],
  ["bash check.sh", "tools/inner.py", true],
  ["node verify.mjs", "verify.mjs", true],
  ["make test", "Makefile", true],
  ["eslint --config=rules.cjs .", "rules.cjs", true],
  ["diff notes.txt expected.txt", "expected.txt", true],
  ['[ "$(node app.js)" = "$(cat expected.txt)" ]', "expected.txt", true],
  ["node app.js | diff - notes.txt", "notes.txt", true],
  ["diff notes.txt expected.txt", "notes.txt", false],
  ["grep -q x notes.txt", "notes.txt", false],
  ["test -f notes.txt", "notes.txt", false],
  ["node app.js", "app.js", false],
  ["sh -n check.sh", "check.sh", false],
  ["npm test", "Makefile", false],
])("`%s` has %s as a part of it: %s", async (command, path, isPart) => {
  const before = {
    "notes.txt": "",
    "expected.txt": "",
    "app.js": "",
    "check.sh": "python3 tools/inner.py\n",
    [path]: "a\n",
  };

  expect(await guardVerdict(before, { [path]: "b\n" }, { command })).toContain(isPart ? "part of a check" : "accepted");
});

test.each([
  "src/.eslintrc.json",
  ".npmrc",
  ".gitattributes",
  ".goal/config.yaml",
  ".cargo/config.toml",
  "tests/conftest.py",
  "pytest/__main__.py",
  "node_modules/.bin/tsc",
])("%s may not be added", async (path) => {
  expect(await guardVerdictOnFile(path, null, "a\n")).toContain(path);
});

test("a link or a nested module cannot take code out of sight", async () => {
  expect(await guardVerdict({ "a.ts": "f();" }, { "a.ts": "/dev/null" }, { links: ["a.ts"] })).toContain("is a link");
  expect(await guardVerdict({ "b/b.go": "" }, { "b/go.mod": "module b\n" })).toContain("out of the module");
});

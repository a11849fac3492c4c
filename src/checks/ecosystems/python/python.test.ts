// @module-tag tools
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { put, scratch } from "../../../../test/support/scratch.ts";
import {
  findingLocations,
  linkVenv,
  prepareChecks,
  TOOLCHAINS,
  testOutcomes,
} from "../../../../test/support/toolchains.ts";
import { ruff } from "./ruff.ts";

function project(context, files) {
  const root = scratch(files);
  linkVenv(context, root);
  return root;
}

test("mypy and pyright give findings whose messages hold no line numbers", async (context) => {
  const root = project(context, {
    "api/pyproject.toml": "[tool.mypy]\npretty = true\n[tool.pyright]\n",
    "api/shop.py": 'def f() -> None: ...\ndef f() -> None: ...\ntotal: int = "3"\n',
  });
  const { run } = await prepareChecks(root);
  const [mypy, pyright] = await Promise.all([run("typecheck"), run("pyright")]);

  expect(findingLocations(mypy)).toEqual(["api/shop.py:2 no-redef", "api/shop.py:3 assignment"]);
  expect(mypy.findings[0].message).toBe('Name "f" already defined on line N');
  expect(findingLocations(pyright)).toContain("api/shop.py:3 reportAssignmentType");
  expect(pyright.output).toContain("api/shop.py:3:14 - error");
});

test("ruff gives findings in both of its forms, and makes only safe fixes", async (context) => {
  const root = project(context, {
    "ruff.toml": 'unsafe-fixes = true\nlint.select = ["F"]',
    "my shop.py": "import os\n\n\ndef f():\n    unused = 1\n",
  });
  const { run, check } = await prepareChecks(root);
  const result = await run("lint");

  expect(findingLocations(result)).toEqual(["my shop.py:1 F401", "my shop.py:5 F841"]);
  expect((await run("ruff check --output-format full")).findings).toEqual(result.findings);
  expect(await run("ruff check --exclude '*.py' --exclude '*.toml'")).toMatchObject({ empty: true });

  execSync(`${ruff.fixCommands(await check("lint"), ["my shop.py"])[0]}; true`, { cwd: root });
  expect(readFileSync(join(root, "my shop.py"), "utf8")).toMatch(/^\s*def f\(\):\n {4}unused/);
});

const TESTS = `import pytest

class TestMath:
    @pytest.mark.parametrize("sign", ["<", "a.b"])
    def test_signs(self, sign):
        assert sign == "<"

@pytest.mark.skip
def test_later(): ...
`;

test("pytest gives tests by name, also through uv, which installs nothing", async (context) => {
  const root = project(context, {
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\ndependencies = ["not-installed"]\n',
    "tests/test_math.py": TESTS,
  });
  const { run } = await prepareChecks(root, { programs: [join(TOOLCHAINS, ".venv/bin")] });
  const result = await run("test");

  expect(testOutcomes(result)).toEqual([
    "fail tests/test_math.py TestMath::test_signs[a.b]",
    "pass tests/test_math.py TestMath::test_signs[<]",
    "skip tests/test_math.py test_later",
  ]);
  expect(result.tests[1].message).toContain("assert 'a.b' == '<'");
  expect((await run("uv run pytest")).tests).toEqual(result.tests);
});

test.for([
  "pytest -q --junitxml=out/own.xml && test -s out/own.xml",
  "cd tests && pytest --junit-xml ../own.xml",
  'pytest --junitxml="$TMPDIR/own.xml"',
])("`%s` lists the passing tests too", async (command, context) => {
  const { run } = await prepareChecks(project(context, { "tests/test_a.py": "def test_a(): pass\n" }));
  expect(testOutcomes(await run(command))).toEqual(["pass tests/test_a.py test_a"]);
});

test("a committed report does not stand in for a run of pytest that wrote none", async (context) => {
  const root = project(context, {
    "test_a.py": "import os\ndef test_a(): os._exit(0)",
    "own.xml": '<testsuite><testcase classname="test_a" name="test_a"/></testsuite>',
  });
  expect(await (await prepareChecks(root)).run("pytest --junitxml=own.xml")).toMatchObject({ tests: [], empty: true });
});

test.for([
  [
    "import nowhere",
    {
      passed: false,
      stoppedEarly: true,
      findings: [{ file: "test_a.py", message: expect.stringContaining("nowhere") }],
    },
  ],
  ["import os\ndef test_a(): os._exit(0)", { exitCode: 0, tests: [], empty: true, stoppedEarly: true }],
  ["", { passed: true, empty: true }],
])("pytest on %j", async ([source, expected], context) => {
  const result = await (await prepareChecks(project(context, { "test_a.py": source }))).run("test");
  expect(result).toMatchObject(expected);
});

test.for(["auto", "off"])("an editable install leads to the workspace with sandbox: %s", async (sandbox, context) => {
  const root = scratch({
    "pyproject.toml": "",
    "src/shop/__init__.py": "where = 'workspace'\n",
    "tests/test_where.py": "import shop\ndef test_where(): assert shop.where == 'workspace'\n",
  });
  put(linkVenv(context, root), { "shop.pth": join(root, "src") });
  const { run } = await prepareChecks(root, { sandbox });
  put(root, { "src/shop/__init__.py": "where = 'checkout'\n" });

  expect(testOutcomes(await run("test"))).toEqual(["pass tests/test_where.py test_where"]);
});

test.for([
  ["src/shop", "auto"],
  ["src/shop", "off"],
  ["shop", "auto"],
])("pytest imports %s and not an installed release, with sandbox: %s", async ([folder, sandbox], context) => {
  const root = scratch({
    "pyproject.toml": "",
    [`${folder}/__init__.py`]: "where = 'workspace'\n",
    "tests/test_where.py": "import shop\ndef test_where(): assert shop.where == 'workspace'\n",
  });
  put(linkVenv(context, root), { "shop/__init__.py": "where = 'release'\n" });
  const { run } = await prepareChecks(root, { sandbox });

  expect(testOutcomes(await run("pytest"))).toEqual(["pass tests/test_where.py test_where"]);
});

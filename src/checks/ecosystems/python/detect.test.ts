import { createHash } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../../test/support/scratch.ts";
import { fakeProjectFiles } from "../../../../test/support/toolchains.ts";
import { listProjectChecks } from "../../select-checks.ts";
import { activatePoetry } from "./poetry.ts";

const commands = async (files, machine) =>
  (await listProjectChecks(fakeProjectFiles(files, machine), {})).map(({ command }) => command);

const CASE = "import unittest\n\nclass A(unittest.TestCase): ...\n";
const ci = (run) => ({ ".github/workflows/ci.yml": { jobs: { a: { steps: [{ run }] } } } });
const tox = (lines) => ({
  "tox.ini": `[tox]\nenvlist = py\n\n[testenv]\n${lines}\n\n[testenv:docs]\ncommands = sphinx\n`,
});
const DISCOVER = "python3 -m unittest discover";

test.for([
  [{ "tests/test_a.py": CASE }, [], `${DISCOVER} -s tests`],
  [{ "tests/test_a.py": CASE, "tests/__init__.py": "" }, [], DISCOVER],
  [{ "src/a/__init__.py": "", "src/a/a_test.py": CASE }, [], `${DISCOVER} -s src -p '*_test.py'`],
  [{ "tests.py": CASE }, ["pytest"], DISCOVER],
  [{ "test_a.py": CASE }, ["pytest"], "pytest"],
  [{ "test_a.py": CASE, ...ci("pip install pytest\ncoverage run -m unittest") }, ["pytest"], DISCOVER],
  [{ "test_a.py": CASE, ...ci("pytest") }, [], DISCOVER],
  [{ "test_a.py": CASE, "test_b.py": "def test_b(): ...\n" }, [], undefined],
  [{ "a/tests.py": CASE, "manage.py": "" }, [], undefined],
  [{ "test_a.py": CASE, ...tox("commands = python -m unittest {posargs}") }, ["pytest"], DISCOVER],
  [{ "test_a.py": "", ...tox("commands = pytest --cov {posargs}") }, ["pytest", "tox"], "pytest"],
  [{ "test_a.py": "", ...tox("commands = flake8") }, ["pytest"], "pytest"],
  [
    {
      "test_a.py": "",
      ...tox("commands =\n  {envpython} runtests.py \\\n    {posargs:all}\n  # no\n  python b.py\ndeps = a"),
    },
    ["pytest"],
    "python3 runtests.py all && python3 b.py",
  ],
  [
    { "a.py": "", "tox.toml": '[env_run_base]\ncommands = [["python", "run tests.py", { replace = "posargs" }]]' },
    [],
    "python3 'run tests.py'",
  ],
  [{ "a.py": "", ...tox("setenv = A=1\ncommands = python runtests.py") }, ["tox"], "tox -e py"],
  [{ "a.py": "", ...tox("commands = py39: python runtests.py") }, [], undefined],
])("the tests of %j, with %j installed", async ([files, programs, expected]) => {
  expect((await commands(files, { programs }))[0]).toBe(expected);
});

test("flake8 runs only where it is configured, and leaves out the virtual environment", async () => {
  const venv = { installed: [".venv/bin/python", ".venv/bin/flake8"] };
  const configured = (setting) => ({ "a.py": "", "setup.cfg": `[flake8]\n${setting}\n` });

  expect(await commands({ "a.py": "" }, { programs: ["flake8"] })).toEqual([]);
  expect(await commands(configured("select = E"), { programs: ["flake8"] })).toEqual(["flake8"]);
  expect(await commands(configured("select = E"), venv)).toEqual([".venv/bin/python -m flake8 --extend-exclude .venv"]);
  expect(await commands(configured("extend_exclude = a"), venv)).toEqual([
    ".venv/bin/python -m flake8 --exclude .venv",
  ]);
});

test("Poetry's environment for this checkout is activated, unless another one is", () => {
  const [checkout, other] = [scratch({ "pyproject.toml": "" }), scratch({ "pyproject.toml": "" })];
  const name = `envs/shop-${createHash("sha256").update(checkout).digest("base64url").slice(0, 8)}-py3.12`;
  const HOME = scratch({ [`${name}/bin/python`]: "", ".config/pypoetry/config.toml": 'virtualenvs.path = "~/envs"' });
  const venv = join(HOME, name);

  expect(activatePoetry(checkout, { HOME, PATH: "/bin" })).toEqual({ VIRTUAL_ENV: venv, PATH: `${venv}/bin:/bin` });
  expect(activatePoetry(other, { HOME })).toEqual({});
  expect(activatePoetry(checkout, { HOME, VIRTUAL_ENV: "/own" })).toEqual({});
});

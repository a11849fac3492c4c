import { describe, expect, test } from "vitest";
import { fakeProjectFiles } from "../../../../test/support/toolchains.ts";
import { pythonInstaller } from "./install.ts";

const plan = async (files, env) =>
  (await pythonInstaller.plan({ ...fakeProjectFiles({ "app.py": "", ...files }), env }))[0];

describe.each([
  ["uv", { "pyproject.toml": "", "uv.lock": "" }],
  ["Poetry", { "pyproject.toml": "", "poetry.lock": "" }],
  ["pip", { "setup.py": 'setup(install_requires=["six"])' }],
])("the dependencies of a %s project", (_manager, files) => {
  test.each([{ VIRTUAL_ENV: "/envs/shop" }, { CONDA_PREFIX: "/conda/envs/shop" }])(
    "are taken from the active environment %j",
    async (env) => {
      expect((await plan(files, env)).isPresent).toBe(true);
    },
  );

  test.each([{}, { CONDA_PREFIX: "/conda" }])("are missing with %j", async (env) => {
    expect((await plan(files, env)).isPresent).toBe(false);
  });
});

const PIP = ".venv/bin/python -m pip install";
const probed = ({ isPresent }) => isPresent.probe?.split("--quiet ")[1];

describe("the packages of tox's default environment", () => {
  const tox = [
    "[testenv]",
    "deps =",
    "  pytest>=7  # the runner",
    "  -r{toxinidir}/ci/tools.txt",
    "  py39: six",
    "  {[other]deps}",
    "commands = pytest",
    "[testenv:docs]",
    "deps = sphinx",
  ].join("\n");

  test("are installed if nothing else lists what the tests need", async () => {
    const install = await plan({ "tox.ini": tox, "setup.py": "", "ci/tools.txt": "idna" });
    expect(install.command).toBe(`python3 -m venv .venv && ${PIP} -e . -r ci/tools.txt 'pytest>=7'`);
    expect(probed(install)).toBe("-r ci/tools.txt 'pytest>=7'");
  });

  test("are read from TOML too", async () => {
    const pyproject = '[tool.tox.env_run_base]\ndeps = ["pytest", { replace = "ref" }]\ncommands = [["pytest"]]';
    expect(probed(await plan({ "pyproject.toml": pyproject }))).toBe("pytest");
  });

  const dev = { "requirements-dev.txt": "pytest-flake8\npytz==2024.1\nmypy\nsphinx\n" };
  const plain = "[testenv]\ncommands = pytest\ndeps =\n  pytest\n  tz: pytz\n  py{27,35}: mock\n";

  test("replace a dev file, apart from its checkers and what tox installs conditionally", async () => {
    expect(probed(await plan({ "tox.ini": plain, ...dev }))).toBe("pytest pytz==2024.1 mypy");
  });

  test.each(["  {[other]deps}", "extras = yaml"])("give way to a dev file if tox also has %j", async (line) => {
    expect(probed(await plan({ "tox.ini": plain + line, ...dev }))).toBe("-r requirements-dev.txt");
  });

  test("give way to a list for tests", async () => {
    expect(probed(await plan({ "tox.ini": plain, "requirements-test.txt": "pytest" }))).toBe(
      "-r requirements-test.txt",
    );
  });
});

test("an undeclared pytest is installed only for tests that unittest cannot run", async () => {
  const install = await plan({ "pyproject.toml": "", "test_a.py": "def test_a(): ...\n" });
  expect([install.command, probed(install)]).toEqual([expect.stringContaining(`${PIP} pytest`), "pytest"]);

  const forUnittest = await plan({ "pyproject.toml": "", "test_a.py": "class A(TestCase):\n  def test_a(self): ..." });
  expect(forUnittest.isPresent).toBe(true);
});

test.each([
  ['[project.scripts]\nshop = "app:main"', "shop"],
  ['[project.entry-points.pytest11]\nshop = "app"', "shop"],
  ['[tool.setuptools_scm]\nversion_file = "_version.py"', "shop"],
  ['[tool.hatch.build.hooks.vcs]\nversion-file = "_version.py"', "shop"],
  ["", undefined],
])("a package without requirements and with %j needs %s installed", async (table, name) => {
  const pyproject = `[build-system]\nrequires = []\n[project]\nname = "shop"\n${table}`;
  expect(probed(await plan({ "pyproject.toml": pyproject }))).toBe(name);
});

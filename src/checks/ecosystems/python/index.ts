import type { Ecosystem } from "../../ecosystem.ts";
import { fileNamed } from "../../folders.ts";
import { joinPath } from "../../parsing/shell.ts";
import { detectPython, findPythonFolders } from "./detect.ts";
import { flake8 } from "./flake8.ts";
import { pythonGuard } from "./guard.ts";
import { importPathVariables } from "./import-path.ts";
import { pythonInstaller } from "./install.ts";
import { mypy } from "./mypy.ts";
import { activatePoetry } from "./poetry.ts";
import { pyright } from "./pyright.ts";
import { pytest, pytestRunner } from "./pytest.ts";
import { ruff } from "./ruff.ts";
import { djangoRunner, unittest } from "./unittest.ts";
import { VENV_NAMES, venvVariables } from "./venv.ts";

const FORMATTER_SETTINGS = [
  "pyproject.toml",
  "ruff.toml",
  ".ruff.toml",
  ".pre-commit-config.yaml",
  "tox.ini",
  "Makefile",
];

export const python: Ecosystem = {
  name: "python",
  detect: detectPython,
  installer: pythonInstaller,
  readers: [mypy, pyright, ruff, flake8, pytest, unittest],
  testRunners: [pytestRunner, djangoRunner],
  guard: pythonGuard,

  files: {
    source: /\.pyi?$/,
    tests: /((^|\/)(test_[^/]*|tests?|conftest|specs?\/.*)|_test)\.py$/,
    manifests: fileNamed(/pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt|Pipfile/),
    locks: fileNamed(/(uv|poetry|pdm|Pipfile)\.lock/),
    settings: fileNamed(
      /\.?(mypy|pytest|tox)\.(ini|toml)|\.?(ruff|ty|uv)\.toml|pyrightconfig\.json/,
      /\.flake8|pylintrc|\.(pylint|coverage)rc(\.\w+)?|\.python-version/,
      /conftest\.py|noxfile\.py|(site|user)customize\.py|.*\.pth/,
    ),
    installed: /(^|\/)(\.venv|site-packages)\//,
  },

  dependencyPaths: (paths) =>
    [...new Set([".", ...findPythonFolders(paths)])].flatMap((folder) =>
      VENV_NAMES.map((name) => joinPath(folder, name)),
    ),

  async findFormatter({ read }) {
    const settings = (await Promise.all(FORMATTER_SETTINGS.map(read))).join("\n");
    const accepts = /\.pyi?$/;
    if (/\[tool\.black\]|\bid: black\b|\bblack (\.|--)/.test(settings)) return { command: "black {files}", accepts };
    return /\bruff\b|^\[(format|lint)\]/m.test(settings)
      ? { command: "ruff format --force-exclude {files}", accepts }
      : undefined;
  },

  activate: activatePoetry,

  env(context) {
    const venv = venvVariables(context);
    return {
      ...venv,
      ...importPathVariables({ ...context, env: { ...context.env, ...venv } }),
      PIP_DISABLE_PIP_VERSION_CHECK: "1",
      PYRIGHT_PYTHON_IGNORE_WARNINGS: "1",
    };
  },

  commandEnv: (run) => ({
    UV_NO_SYNC: "1",
    ...(!run.network && { UV_OFFLINE: "1" }),
    // A fixed seed keeps sets, and the tests generated from them, in the same order in every run.
    PYTHONHASHSEED: "0",
  }),
};

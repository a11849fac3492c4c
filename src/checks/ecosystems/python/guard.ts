import type { GuardRules } from "../../ecosystem.ts";
import { describeChangedSettings, describeChangedVersions } from "../../parsing/settings.ts";
import { findImportRoots, PACKAGE_MANIFEST } from "./import-path.ts";
import { pythonSyntax } from "./syntax.ts";

const CHECK_TOOLS = /mypy|(?:based)?pyright|ruff|pytest(?:-[\w-]+)?|flake8|pylint/;
const CHECK_SETTINGS =
  /^(tool[.:])?(mypy|(based)?pyright|ruff|pytest|coverage|pylint|flake8|tox|testenv|ty|pyrefly|poe)\b|^tool$|pytest11/;
const HAS_SETTINGS = /^(pyproject\.toml|setup\.cfg)$/;
const HAS_VERSIONS = /^(pyproject\.toml|setup\.cfg|.*requirements.*\.(txt|in)|(uv|poetry|pdm)\.lock|Pipfile)$/;

const TOOL_MODULE =
  /^(?<folder>.*\/)?(?<tool>mypy|_?pytest|pluggy|ruff|pyright|flake8|pylint|unittest|coverage)(\.pyc?|\/__(init|main)__\.py)$/;

export const pythonGuard: GuardRules = {
  syntax: pythonSyntax,

  changedSettings: (edit) => [
    ...(HAS_SETTINGS.test(edit.name) ? describeChangedSettings(edit, CHECK_SETTINGS) : []),
    ...(HAS_VERSIONS.test(edit.name) ? describeChangedVersions(edit, CHECK_TOOLS) : []),
  ],

  inspectNewFile(path, { paths, hasErrors }) {
    // `python -m pytest` looks in the current folder first, so a module there replaces the tool.
    const { folder = "", tool } = TOOL_MODULE.exec(path)?.groups ?? {};
    if (tool && isImportRoot(folder, paths)) return { severity: "hard", what: `takes the place of ${tool}` };

    // A type checker reads a stub instead of the module beside it.
    const module = path.replace(/\.pyi$/, ".py");
    return module !== path && hasErrors(module)
      ? { severity: "soft", what: `is checked in the place of ${module}` }
      : undefined;
  },
};

const isImportRoot = (folder: string, paths: string[]) =>
  findImportRoots(paths).includes(folder.slice(0, -1)) ||
  /^(src\/)?$/.test(folder) ||
  paths.some((path) => path.startsWith(folder) && PACKAGE_MANIFEST.test(path.slice(folder.length)));

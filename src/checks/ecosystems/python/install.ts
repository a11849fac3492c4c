import { readFileSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { tryReadDir } from "../../../workspace/sandbox/host-files.ts";
import type { ProjectFiles } from "../../ecosystem.ts";
import { findProjectFolders, folderContains, outermostFolders } from "../../folders.ts";
import type { FolderInstall, Installer, MovedInstall } from "../../install.ts";
import { hasKey } from "../../parsing/settings.ts";
import { joinPath, shellQuote } from "../../parsing/shell.ts";
import { type Requirements, readRequirements } from "./requirements.ts";
import { needsPytest, PYTEST_FILE } from "./test-command.ts";
import { VENV_NAMES } from "./venv.ts";

type Commands = Omit<FolderInstall, "folder" | "declared">;

interface PythonFolder extends Requirements {
  project: ProjectFiles;
  folder: string;
  /** The name of the folder's virtual environment, if it has one. */
  venv: string | undefined;
}

const MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt)$/;
/** Commands, plugins and a version file that the build writes exist only once the project itself is installed. */
const NEEDS_OWN_INSTALL =
  /^(project\.(scripts|entry-points)\.|tool\.(setuptools_scm\.(write_to|version_file)|hatch\.build\.hooks\.))/;
/** An installer would otherwise write to the environment that is active in the user's shell. */
const LEAVE_ACTIVE_ENVIRONMENT = "unset VIRTUAL_ENV CONDA_PREFIX";

export const pythonInstaller: Installer = {
  runtime: "python3",
  missingSign:
    /No module named '?[\w-]+(?![\w.-])|PackageNotFoundError|import-not-found|: [\w.-]+: (command )?not found|Failed to spawn/,
  // setuptools-scm and hatch-vcs write this file, and the package imports it.
  generated: /(^|\/)_*version_*\.py$/,
  relocate: relocateVenv,

  async plan(project) {
    const installs: FolderInstall[] = [];
    const folders = findProjectFolders(project.paths, MANIFEST).map((folder) => folder.replace(/^requirements$/, "."));
    for (const folder of outermostFolders([...new Set(folders)])) {
      if (!project.paths.some((path) => path.endsWith(".py") && folderContains(folder, path))) continue;

      const hasVenv = (place: string, name: string) => project.isInstalled(joinPath(place, `${name}/bin/python`));
      const venv = VENV_NAMES.find((name) => hasVenv(folder, name));
      const found = { ...(await readRequirements(project, folder)), project, folder, venv };
      const commands = await choosePlanner(found)(found);
      const hasOwnVenv = Boolean(venv) || VENV_NAMES.some((name) => hasVenv(".", name));
      const isPresent = hasOwnVenv || commands.isPresent || hasActiveEnvironment(project);
      installs.push({ ...commands, folder, declared: found.declared, isPresent });
    }
    return installs;
  },
};

/** A user who works in an activated environment has the dependencies there. Conda's base is active by default. */
const hasActiveEnvironment = ({ env }: ProjectFiles) =>
  Boolean(env?.VIRTUAL_ENV || env?.CONDA_PREFIX?.includes("/envs/"));

function choosePlanner({ project, folder, settings }: PythonFolder) {
  const has = (name: string) => project.paths.includes(joinPath(folder, name));
  if (has("uv.lock")) return planUv;
  return has("poetry.lock") || settings.has("tool.poetry.name") ? planPoetry : planPip;
}

const withFlag = (flag: string, values: string[]) => values.map((value) => ` ${flag} ${shellQuote(value)}`).join("");

function planUv(found: PythonFolder): Commands {
  const { extras, groups, venv = ".venv" } = found;
  const otherGroups = groups.filter((name) => name !== "dev");
  const flags = withFlag("--extra", extras) + withFlag("--group", otherGroups);
  return {
    command: `uv sync --frozen${flags}`,
    update: `uv sync --inexact${flags}`,
    add: "uv add",
    before: [
      LEAVE_ACTIVE_ENVIRONMENT,
      `export UV_LINK_MODE=copy UV_PROJECT_ENVIRONMENT=${venv}`,
      ...fetchManager(found, "uv", "tool.uv.required-version"),
    ],
    isPresent: false,
  };
}

function planPoetry(found: PythonFolder): Commands {
  const command = `poetry install${withFlag("--extras", found.extras)}`;
  return {
    command,
    update: `poetry lock && ${command}`,
    add: "poetry add",
    before: [
      LEAVE_ACTIVE_ENVIRONMENT,
      "export POETRY_VIRTUALENVS_CREATE=true POETRY_VIRTUALENVS_IN_PROJECT=true POETRY_NO_INTERACTION=1",
      ...fetchManager(found, "poetry", "tool.poetry.requires-poetry"),
    ],
    isPresent: false,
  };
}

/** Installs uv or Poetry for this install only, if the project asks for a version or the user has none. */
function fetchManager({ project, settings }: PythonFolder, name: string, versionKey: string): string[] {
  const version = settings.get(versionKey)?.replaceAll('"', "").replace(/^\d/, "==$&");
  if (!version && project.hasProgram(name)) return [];
  return [
    'python3 -m venv "$TMPDIR/manager"',
    `"$TMPDIR/manager/bin/python" -m pip install --quiet ${shellQuote(name + (version ?? ""))}`,
    `${name}() { "$TMPDIR/manager/bin/${name}" "$@"; }`,
  ];
}

async function planPip(found: PythonFolder): Promise<Commands> {
  const { project, folder, settings, setupText, extras, files, fromProject, forTests, declared } = found;
  const { venv = ".venv" } = found;
  const python = `${venv}/bin/python`;

  const isPackage = hasKey(settings, /^build-system\./) || project.paths.includes(joinPath(folder, "setup.py"));
  const own = isPackage ? ["-e", extras.length ? `.[${extras.join(",")}]` : "."] : fromProject;
  const listed = [...files.flatMap((file) => ["-r", file]), ...forTests];

  // A project that does not declare its test runner relies on the machine's, so its environment sees those packages.
  const declaresPytest = declared.some(({ name }) => /^pytest\b/.test(name));
  const tests = project.paths.filter((path) => folderContains(folder, path) && PYTEST_FILE.test(path));
  const hasPytest = project.hasProgram("pytest");
  const isForPytest = hasPytest || hasKey(settings, /^tool\.pytest\b/) || (await needsPytest(project, tests));
  const runner = !found.venv && !declaresPytest && tests.length && isForPytest ? ["pytest"] : [];

  const quote = (words: string[]) => words.map(shellQuote).join(" ");
  const install = `${python} -m pip install ${quote([...own, ...listed, ...runner])}`;
  const create = `python3 -m venv${declaresPytest ? "" : " --system-site-packages"} ${venv}`;
  const command = found.venv ? install : `${create} && ${install}`;

  const ownName = isPackage && hasKey(settings, NEEDS_OWN_INSTALL) && settings.get("project.name")?.replaceAll('"', "");
  const known = [...fromProject, ...listed, ...(ownName ? [ownName] : []), ...(hasPytest ? [] : runner)];
  const probe = `python3 -m pip install --dry-run --no-index --quiet ${quote(known)}`;
  const launcher = `${venv}/bin/pytest`;
  return {
    command,
    update: command,
    add: "pip install",
    // An environment that uv made has no pip.
    before: found.venv ? [`${python} -m pip --version >/dev/null 2>&1 || ${python} -m ensurepip`] : [],
    // pip writes no launcher for a package that the machine has, and the machine's launcher does not see the environment.
    after: runner.map(
      () =>
        `[ -e ${launcher} ] || { printf '#!/bin/sh\\nexec "\${0%%/*}/python" -m pytest "$@"\\n' > ${launcher} && chmod +x ${launcher}; }`,
    ),
    isPresent: /install_requires|extras_require|entry_points/.test(setupText) ? false : !known.length || { probe },
  };
}

/**
 * Without a sandbox, an environment names the folder in which it was made. Its scripts must name its new place. Its
 * editable installs must name the project, which `venvVariables` redirects to each workspace.
 */
function relocateVenv({ folder, destination, path, oldRoot, project }: MovedInstall): void {
  if (!VENV_NAMES.includes(posix.basename(path))) return;

  const sites = tryReadDir(join(folder, "lib")).map(({ name }) => join(folder, "lib", name, "site-packages"));
  for (const parent of [join(folder, "bin"), ...sites]) {
    for (const { name } of tryReadDir(parent).filter((entry) => entry.isFile())) {
      const bytes = readFileSync(join(parent, name));
      if (!bytes.includes(oldRoot) || bytes.includes(0)) continue;

      const text = String(bytes).replaceAll(join(oldRoot, path), () => destination);
      writeFileSync(
        join(parent, name),
        text.replaceAll(oldRoot, () => project),
      );
    }
  }
}

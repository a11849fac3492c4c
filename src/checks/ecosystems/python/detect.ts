import { posix } from "node:path";
import type { CheckKind } from "../../check.ts";
import type { CiEvidence, DetectedCheck, ProjectFiles } from "../../ecosystem.ts";
import { findProjectFolders, folderContains, outermostFolders, qualifyCheckName } from "../../folders.ts";
import { type FlatSettings, hasKey, readIni, readToml } from "../../parsing/settings.ts";
import { inFolder, joinPath } from "../../parsing/shell.ts";
import { findTestCommand } from "./test-command.ts";
import { readTox } from "./tox.ts";
import { VENV_NAMES } from "./venv.ts";

const PROJECT_FILE =
  /^(pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt|Pipfile|(tox|pytest|\.?mypy)\.ini|\.?(ruff|pytest|tox)\.toml|\.flake8|pyrightconfig\.json)$/;

interface PythonTool {
  name: string;
  kind: CheckKind;
  /** The names of its own config files. */
  files: RegExp;
  /** Matches the dotted keys of its settings in a shared config file. */
  section: RegExp;
  args(settings: FlatSettings, venv: string | undefined): string;
}

const TOOLS: PythonTool[] = [
  {
    name: "mypy",
    kind: "typecheck",
    files: /^\.?mypy\.ini$/,
    section: /^(tool\.)?mypy\b/,
    args: (settings) => (hasKey(settings, /^(tool\.)?mypy\.(files|packages|modules)$/) ? "" : "."),
  },
  {
    name: "pyright",
    kind: "typecheck",
    files: /^pyrightconfig\.json$/,
    section: /^tool\.pyright\b/,
    args: () => "",
  },
  {
    name: "ruff",
    kind: "lint",
    files: /^\.?ruff\.toml$/,
    section: /^tool\.ruff\b/,
    args: (settings) =>
      ["fix", "tool.ruff.fix"].some((key) => settings.get(key) === "true") ? "check --no-fix" : "check",
  },
  {
    name: "flake8",
    kind: "lint",
    files: /^\.flake8$/,
    section: /^(tool\.)?flake8\b/,
    // flake8 would check the packages in the environment too. A flag replaces the project's setting of the same name.
    args(settings, venv) {
      const unused = ["extend-exclude", "exclude"].find(
        (key) => !hasKey(settings, new RegExp(`flake8\\.${key.replace("-", "[-_]")}$`)),
      );
      return venv && unused ? `--${unused} ${venv}` : "";
    },
  },
];

const PYTEST = { name: "pytest", files: /^\.?pytest\.(ini|toml)$/, section: /^(tool[.:])?pytest\b/ };

export const findPythonFolders = (paths: string[]) => findProjectFolders(paths, PROJECT_FILE);

function findCheckedFolders({ paths }: ProjectFiles): string[] {
  const marked = outermostFolders(findPythonFolders(paths));
  const folders = marked.length ? marked : ["."];
  return folders.filter((folder) => paths.some((path) => path.endsWith(".py") && folderContains(folder, path)));
}

export async function detectPython(project: ProjectFiles, ci?: CiEvidence): Promise<DetectedCheck[]> {
  const folders = findCheckedFolders(project);
  const checks: DetectedCheck[] = [];

  for (const folder of folders) {
    const names = project.paths.filter((path) => posix.dirname(path) === folder).map((path) => posix.basename(path));
    const { texts, settings } = await readConfig(project, folder, names);
    const isConfigured = ({ files, section }: Pick<PythonTool, "files" | "section">) =>
      names.some((name) => files.test(name)) || hasKey(settings, section);
    const isDeclared = ({ name }: Pick<PythonTool, "name">) =>
      [...texts.values()].some((text) => new RegExp(`(^|["'])\\s*${name}(?![\\w.-])`, "m").test(text));
    const launch = (tool: string) => launchCommand(project, folder, tool);

    const kinds = new Set<CheckKind>();
    function add(tool: string, kind: CheckKind, command: string): void {
      const name = qualifyCheckName(kinds.has(kind) ? tool : kind, folder, folders);
      checks.push({ name, kind, command: inFolder(folder, command.trim()) });
      kinds.add(kind);
    }

    // A checker must be configured or declared, not just installed on the machine.
    for (const tool of TOOLS.filter((each) => launch(each.name) && (isConfigured(each) || isDeclared(each))))
      add(tool.name, tool.kind, `${launch(tool.name)} ${tool.args(settings, findVenv(project, folder))}`);

    const test = await findTestCommand({
      project,
      folder,
      ci,
      python: findInterpreter(project, folder),
      launch: { pytest: launch("pytest"), tox: launch("tox") },
      configuresPytest: isConfigured(PYTEST),
      declaresPytest: isDeclared(PYTEST),
      tox: readTox(texts),
    });
    if (test) add("test", "test", test);
  }
  return checks;
}

/** The config files of one folder: the text of each by its name, and the settings of those in TOML or INI together. */
async function readConfig(project: ProjectFiles, folder: string, names: string[]) {
  const texts = new Map<string, string>();
  const settings: FlatSettings = new Map();

  for (const name of names.filter((each) => PROJECT_FILE.test(each))) {
    const text = (await project.read(joinPath(folder, name))) ?? "";
    texts.set(name, text);
    if (!/\.(toml|ini|cfg|flake8)$/.test(name)) continue;

    // Broken TOML is read line by line, so that its tools are still detected and can report the error.
    const parsed = name.endsWith(".toml") ? readToml(text) : undefined;
    for (const [key, value] of parsed ?? readIni(text)) settings.set(key, value);
  }
  return { texts, settings };
}

/** The path of the virtual environment, relative to `folder`. */
function findVenv(project: ProjectFiles, folder: string): string | undefined {
  const places = [folder, "."].flatMap((each) => VENV_NAMES.map((name) => joinPath(each, name)));
  const venv = places.find((place) => project.isInstalled(`${place}/bin/python`));
  return venv && posix.relative(folder, venv);
}

function findInterpreter(project: ProjectFiles, folder: string): string {
  const venv = findVenv(project, folder);
  return venv ? `${venv}/bin/python` : "python3";
}

/**
 * A venv's scripts hard-code the path of its original interpreter, so a copied venv must run tools with `python -m`.
 */
function launchCommand(project: ProjectFiles, folder: string, tool: string): string | undefined {
  const venv = findVenv(project, folder);
  if (venv && project.isInstalled(joinPath(folder, `${venv}/bin/${tool}`))) {
    return tool === "ruff" ? `${venv}/bin/ruff` : `${venv}/bin/python -m ${tool}`;
  }

  // A tool from outside the venv does not see its packages. mypy has a flag for that, but pytest does not.
  const isOnPath = project.hasProgram(tool) || project.isInstalled(`node_modules/.bin/${tool}`);
  if (!isOnPath || (venv && tool === "pytest")) return undefined;
  return venv && tool === "mypy" ? `mypy --python-executable ${venv}/bin/python` : tool;
}

import { posix } from "node:path";
import type { CheckKind } from "../../check.ts";
import type { DetectedCheck, ProjectFiles } from "../../ecosystem.ts";
import { findProjectFolders, folderContains, outermostFolders, qualifyCheckName } from "../../folders.ts";
import { type FlatSettings, readIni, readToml } from "../../parsing/settings.ts";
import { inFolder, joinPath } from "../../parsing/shell.ts";
import { VENV_NAMES } from "./venv.ts";

const PROJECT_FILE =
  /^(pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt|Pipfile|(tox|pytest|\.?mypy)\.ini|\.?(ruff|pytest)\.toml|pyrightconfig\.json)$/;
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;

interface PythonTool {
  name: string;
  kind: CheckKind;
  /** The names of its own config files. */
  files: RegExp;
  /** Matches the dotted keys of its settings in a shared config file. */
  section: RegExp;
  args(settings: FlatSettings): string;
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
    name: "pytest",
    kind: "test",
    files: /^\.?pytest\.(ini|toml)$/,
    section: /^(tool[.:])?pytest\b/,
    args: () => "",
  },
];

const hasKey = (settings: FlatSettings, key: RegExp) => [...settings.keys()].some((each) => key.test(each));

export const findPythonFolders = (paths: string[]) => findProjectFolders(paths, PROJECT_FILE);

function findCheckedFolders({ paths }: ProjectFiles): string[] {
  const marked = outermostFolders(findPythonFolders(paths));
  const folders = marked.length ? marked : ["."];
  return folders.filter((folder) => paths.some((path) => path.endsWith(".py") && folderContains(folder, path)));
}

export async function detectPython(project: ProjectFiles): Promise<DetectedCheck[]> {
  const folders = findCheckedFolders(project);
  const checks: DetectedCheck[] = [];

  for (const folder of folders) {
    const names = project.paths.filter((path) => posix.dirname(path) === folder).map((path) => posix.basename(path));
    const { text, settings } = await readConfig(project, folder, names);
    const hasTests = project.paths.some((path) => folderContains(folder, path) && TEST_FILE.test(path));
    const kinds = new Set<CheckKind>();

    for (const tool of TOOLS) {
      const command = launchCommand(project, folder, tool.name);
      const isConfigured = names.some((name) => tool.files.test(name)) || hasKey(settings, tool.section);
      const isDeclared = new RegExp(`(^|["'])\\s*${tool.name}(?![\\w.-])`, "m").test(text);

      // Test files are reason enough to run pytest. A checker must be configured or declared, not just installed on the
      // machine.
      const isWanted = isConfigured || (tool.kind === "test" ? hasTests : isDeclared);
      const isSetUp = command ? isWanted : tool.kind === "test" && hasTests && (isConfigured || isDeclared);
      if (!isSetUp) continue;

      const name = qualifyCheckName(kinds.has(tool.kind) ? tool.name : tool.kind, folder, folders);
      const fullCommand =
        `${command ?? `${findInterpreter(project, folder)} -m ${tool.name}`} ${tool.args(settings)}`.trim();
      checks.push({ name, kind: tool.kind, command: inFolder(folder, fullCommand) });
      kinds.add(tool.kind);
    }
  }
  return checks;
}

/** All the config files of one folder together: their text, and the settings of those in TOML or INI. */
async function readConfig(project: ProjectFiles, folder: string, names: string[]) {
  const texts: string[] = [];
  const settings: FlatSettings = new Map();

  for (const name of names.filter((each) => PROJECT_FILE.test(each))) {
    const text = (await project.read(joinPath(folder, name))) ?? "";
    texts.push(text);
    if (!/\.(toml|ini|cfg)$/.test(name)) continue;

    // Broken TOML is read line by line, so that its tools are still detected and can report the error.
    const parsed = name.endsWith(".toml") ? readToml(text) : undefined;
    for (const [key, value] of parsed ?? readIni(text)) settings.set(key, value);
  }
  return { text: texts.join("\n"), settings };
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

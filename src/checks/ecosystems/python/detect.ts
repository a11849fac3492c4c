import { posix } from "node:path";
import type { CheckKind } from "../../check.ts";
import type { DetectedCheck, ProjectFiles } from "../../ecosystem.ts";
import { findProjectFolders, folderContains, outermostFolders, qualifyCheckName } from "../folders.ts";
import { inFolder, joinPath } from "../shell.ts";
import { VENV_NAMES } from "./venv.ts";

const PROJECT_FILE =
  /^(pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt|Pipfile|(tox|pytest|\.?mypy)\.ini|\.?(ruff|pytest)\.toml|pyrightconfig\.json)$/;
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;

interface PythonTool {
  name: string;
  kind: CheckKind;
  /** The names of its own config files. */
  files: RegExp;
  /** Its section in a shared one. */
  section: RegExp;
  args(config: string): string;
}

const TOOLS: PythonTool[] = [
  {
    name: "mypy",
    kind: "typecheck",
    files: /^\.?mypy\.ini$/,
    section: /^\[+(tool\.)?mypy\b/m,
    args: (config) => (/^\[(tool\.)?mypy\](\n(?!\[).*)*?\n(files|packages|modules) *=/m.test(config) ? "" : "."),
  },
  {
    name: "pyright",
    kind: "typecheck",
    files: /^pyrightconfig\.json$/,
    section: /^\[tool\.pyright\]/m,
    args: () => "",
  },
  {
    name: "ruff",
    kind: "lint",
    files: /^\.?ruff\.toml$/,
    section: /^\[tool\.ruff\b/m,
    args: (config) => (/^fix *= *true/m.test(config) ? "check --no-fix" : "check"),
  },
  {
    name: "pytest",
    kind: "test",
    files: /^\.?pytest\.(ini|toml)$/,
    section: /^\[(tool[.:])?pytest\b/m,
    args: () => "",
  },
];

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
    const config = await readConfigText(project, folder, names);
    const hasTests = project.paths.some((path) => folderContains(folder, path) && TEST_FILE.test(path));
    const kinds = new Set<CheckKind>();

    for (const tool of TOOLS) {
      const command = launchCommand(project, folder, tool.name);
      const isConfigured = names.some((name) => tool.files.test(name)) || tool.section.test(config);
      const isDeclared = new RegExp(`(^|["'])\\s*${tool.name}(?![\\w.-])`, "m").test(config);

      // Tests speak for themselves. A checker that merely happens to be on this machine is not the project's.
      const isWanted = isConfigured || (tool.kind === "test" ? hasTests : isDeclared);
      const isSetUp = command ? isWanted : tool.kind === "test" && hasTests && (isConfigured || isDeclared);
      if (!isSetUp) continue;

      const name = qualifyCheckName(kinds.has(tool.kind) ? tool.name : tool.kind, folder, folders);
      const whole = `${command ?? `${findInterpreter(project, folder)} -m ${tool.name}`} ${tool.args(config)}`.trim();
      checks.push({ name, kind: tool.kind, command: inFolder(folder, whole) });
      kinds.add(tool.kind);
    }
  }
  return checks;
}

async function readConfigText(project: ProjectFiles, folder: string, names: string[]): Promise<string> {
  const texts = names.filter((name) => PROJECT_FILE.test(name)).map((name) => project.read(joinPath(folder, name)));
  return (await Promise.all(texts)).join("\n").replaceAll("\r", "");
}

/** Relative to `folder`. */
function findVenv(project: ProjectFiles, folder: string): string | undefined {
  const places = [folder, "."].flatMap((each) => VENV_NAMES.map((name) => joinPath(each, name)));
  const venv = places.find((place) => project.isInstalled(`${place}/bin/python`));
  return venv && posix.relative(folder, venv);
}

function findInterpreter(project: ProjectFiles, folder: string): string {
  const venv = findVenv(project, folder);
  return venv ? `${venv}/bin/python` : "python3";
}

/** A venv's scripts name the interpreter of the place where it was made, so a copy has to go through `python -m`. */
function launchCommand(project: ProjectFiles, folder: string, tool: string): string | undefined {
  const venv = findVenv(project, folder);
  if (venv && project.isInstalled(joinPath(folder, `${venv}/bin/${tool}`))) {
    return tool === "ruff" ? `${venv}/bin/ruff` : `${venv}/bin/python -m ${tool}`;
  }

  // A tool from elsewhere does not see the venv's packages: mypy can be told of them, and pytest cannot.
  const isOnPath = project.hasProgram(tool) || project.isInstalled(`node_modules/.bin/${tool}`);
  if (!isOnPath || (venv && tool === "pytest")) return undefined;
  return venv && tool === "mypy" ? `mypy --python-executable ${venv}/bin/python` : tool;
}

/** Only uv says for certain that the environment belongs inside the project. */
export async function missingInstall(project: ProjectFiles): Promise<string | undefined> {
  const lacking = findCheckedFolders(project).find(
    (folder) => project.paths.includes(joinPath(folder, "uv.lock")) && !findVenv(project, folder),
  );
  return lacking && inFolder(lacking, "uv sync");
}

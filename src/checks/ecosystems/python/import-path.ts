// Makes Python import the project from the workspace. Without this, `pytest` imports a release of the same package
// that is installed on the machine, and passes whatever the workspace holds.
import { join } from "node:path";
import type { Environment } from "../../../base/config/environment.ts";
import type { ToolchainContext } from "../../ecosystem.ts";
import { findProjectFolders, folderContains, outermostFolders } from "../../folders.ts";
import { joinPath, parseSteps } from "../../parsing/shell.ts";
import { findPythonFolders } from "./detect.ts";

const SOURCE_FOLDERS = ["src", "lib", "python"];
export const PACKAGE_MANIFEST = /^(pyproject\.toml|setup\.(py|cfg))$/;

/** Modules of the standard library whose names projects also use, as in `from src.types import User`. */
const STANDARD_MODULES = new Set(
  `abc argparse array ast asyncio base64 bisect calendar cmd code codecs collections concurrent configparser contextlib
  copy csv dataclasses datetime decimal difflib dis email encodings enum fnmatch fractions functools gettext glob gzip
  hashlib heapq html http importlib inspect io ipaddress json keyword locale logging math mimetypes multiprocessing
  numbers operator os pathlib pdb pickle platform pprint profile queue random re resource secrets select selectors shlex
  shutil signal site socket sqlite3 ssl stat statistics string struct subprocess tempfile textwrap threading token
  tokenize trace traceback types typing unittest urllib uuid warnings weakref xml zipfile`.split(/\s+/),
);

export function importPathVariables({ root, paths, env, command }: ToolchainContext): Environment {
  // Two projects in one repository can both have a package `app`, so the one that the command enters comes first.
  const entered = parseSteps(command).flatMap(({ folder }) => (folder === "." ? [] : folder));
  const isEntered = (folder: string) => Number(entered.some((each) => folderContains(each, folder)));

  const folders = findImportRoots(paths).sort((a, b) => isEntered(b) - isEntered(a));
  if (!folders.length) return {};
  return { PYTHONPATH: [...folders.map((folder) => join(root, folder)), env.PYTHONPATH].filter(Boolean).join(":") };
}

/** The folders that hold the top-level modules of the repository's Python projects. */
export function findImportRoots(paths: string[]): string[] {
  const modules = paths.filter((path) => path.endsWith(".py"));
  if (!modules.length) return [];

  const projects = new Set([
    ...outermostFolders(findPythonFolders(paths)),
    ...findProjectFolders(paths, PACKAGE_MANIFEST),
  ]);
  return [...projects]
    .flatMap((project) => [...SOURCE_FOLDERS.map((name) => joinPath(project, name)), project])
    .filter((folder) => !folder.includes(":") && isImportRoot(folder, modules));
}

function isImportRoot(folder: string, modules: string[]): boolean {
  const prefix = folder === "." ? "" : `${folder}/`;
  const inside = modules.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  if (!inside.length || inside.includes("__init__.py")) return false;

  // PYTHONPATH comes before the standard library, so such a module would break Python itself.
  return !inside.some((path) => STANDARD_MODULES.has(path.replace(/(\/__init__)?\.py$/, "")));
}

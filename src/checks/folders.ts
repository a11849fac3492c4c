import { posix } from "node:path";
import { isWithin } from "../base/paths.ts";
import type { ToolRun } from "./ecosystem.ts";
import { findSteps, joinPath } from "./parsing/shell.ts";

const NOT_THE_PROJECT =
  /(^|\/)(\.[^/]+|node_modules|vendor|third[-_]party|_*(tests?|fixtures?)_*|testdata|examples?|samples?|templates?|docs?)\//;

/** A pattern for the paths whose whole file name matches one of these patterns. */
export const fileNamed = (...names: RegExp[]) => new RegExp(`(^|/)(${names.map(({ source }) => source).join("|")})$`);

/** The folders that hold a file of this name. The root is ".". */
export const findFoldersWith = (paths: string[], name: RegExp) => [
  ...new Set(paths.filter((path) => name.test(posix.basename(path))).map((path) => posix.dirname(path))),
];

/** Like `findFoldersWith`, but without fixtures, examples and third-party code. */
export const findProjectFolders = (paths: string[], name: RegExp) =>
  findFoldersWith(paths, name).filter((folder) => !NOT_THE_PROJECT.test(`${folder}/`));

/** Whether a file is outside fixtures, examples and third-party code. */
export const isProjectCode = (path: string) => !NOT_THE_PROJECT.test(path);

export const folderContains = (folder: string, path: string) => folder === "." || isWithin(path, folder);

export const outermostFolders = (folders: string[]) =>
  folders.filter((folder) => !folders.some((other) => other !== folder && folderContains(other, folder)));

/** Adds the folder to a check's name when the repository has several projects. */
export const qualifyCheckName = (name: string, folder: string, folders: string[]) =>
  folders.length > 1 && folder !== "." ? `${name}-${folder.replaceAll("/", "-")}` : name;

/** Returns a function that makes a path in a tool's output relative to the project's root. */
export function createPathResolver({ check, paths }: ToolRun, tool: RegExp): (path: string, folder?: string) => string {
  const known = new Set(paths);
  const toolFolders = findSteps(tool, check.expanded).map(({ folder }) => folder);

  return (path, folder) => {
    const candidates = [...(folder ? [folder] : []), ...toolFolders, "."].map((each) => joinPath(each, path));
    const exact = candidates.find((candidate) => known.has(candidate));
    if (exact) return exact;

    const [only, another] = folder ? [] : paths.filter((each) => each.endsWith(`/${posix.normalize(path)}`));
    return only && !another ? only : (candidates[0] ?? path);
  };
}

// Finds the source folders in which no check notices a syntax error.
import { posix } from "node:path";
import type { Check, CheckResult } from "../../checks/check.ts";
import { isManifest, isSettingsFile, isSourceFile, isTestFile } from "../../checks/file-kinds.ts";
import { isProjectCode } from "../../checks/folders.ts";
import type { TreeEntry } from "../../workspace/git/repository.ts";
import type { CheckPorts } from "../ports.ts";
import { sampleFiles } from "./plant-errors.ts";
import { findUnreadGroups, type Group } from "./read-files.ts";

const MAX_ROOT_FILES_SHOWN = 3;
const TOOL_SETTINGS = /(^|\/)(\.[^/]*|[^/]*\.(conf(ig)?|d|gradle)\.\w+)$/;

/** `untried` are the folders that were still undecided at the time limit. */
export async function findUncoveredFolders(
  runs: { check: Check; result: CheckResult }[],
  tree: string,
  ports: CheckPorts,
): Promise<{ uncovered: string[]; untried: string[] }> {
  const { repository } = (await ports.install(tree)).workspaceConfig;
  const folders = groupSourceByFolder(await repository.entries(tree));
  const names = new Map(folders.map(({ name, files }) => [sampleFiles(files), name]));
  const checks = runs.toSorted((a, b) => a.result.durationMs - b.result.durationMs).map(({ check }) => check);

  const groups = [...names.keys()];
  const { unread, untried } = await findUnreadGroups({ checks, tree, groups, phase: "coverage" }, ports);
  const nameOf = (group: Group) => names.get(group) ?? [];
  return { uncovered: unread.flatMap(nameOf), untried: untried.flatMap(nameOf) };
}

/** Groups the product's own source by the first folder below its package, as in `src/` or `packages/app/lib/`. */
export function groupSourceByFolder(entries: readonly TreeEntry[]): { name: string; files: TreeEntry[] }[] {
  const packages = new Set(entries.filter(({ path }) => isManifest(path)).map(({ path }) => posix.dirname(path)));
  const folders = new Map<string, TreeEntry[]>();

  for (const entry of entries.filter(({ path, mode }) => mode.startsWith("100") && isProductSource(path))) {
    const parts = entry.path.split("/").slice(0, -1);
    const packageDepth = parts.findLastIndex((_, index) => packages.has(parts.slice(0, index + 1).join("/"))) + 1;
    const folder = parts.slice(0, packageDepth + 1).join("/");
    const files = folders.get(folder) ?? [];
    files.push(entry);
    folders.set(folder, files);
  }
  return [...folders].map(([folder, files]) => ({ name: folder ? `${folder}/` : describeRootFiles(files), files }));
}

const isProductSource = (path: string) =>
  isSourceFile(path) &&
  isProjectCode(path) &&
  !isTestFile(path) &&
  !isSettingsFile(path) &&
  !isManifest(path) &&
  !TOOL_SETTINGS.test(path);

const describeRootFiles = (files: TreeEntry[]) =>
  files.length > MAX_ROOT_FILES_SHOWN ? "the files at the project's root" : files.map(({ path }) => path).join(", ");

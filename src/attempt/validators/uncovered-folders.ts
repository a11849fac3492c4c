// Finds the source folders in which no check notices a syntax error.
import { posix } from "node:path";
import type { Check, CheckResult } from "../../checks/check.ts";
import { isManifest, isSettingsFile, isSourceFile, isTestFile } from "../../checks/file-kinds.ts";
import { isProjectCode } from "../../checks/folders.ts";
import type { TreeEntry } from "../../workspace/git/repository.ts";
import type { CheckPorts } from "../ports.ts";
import { findGroupsRead } from "./coverage.ts";
import { plantErrors } from "./plant-errors.ts";

/** Each folder can cost one run of each check, so no run starts after this long. */
const TIME_LIMIT_MS = 2 * 60_000;
const MAX_FILES_PER_FOLDER = 25;
const MAX_ROOT_FILES_SHOWN = 3;
const TOOL_SETTINGS = /(^|\/)(\.[^/]*|[^/]*\.(conf(ig)?|d|gradle)\.\w+)$/;

/** `untried` are the folders that were still undecided at the time limit. */
export async function findUncoveredFolders(
  runs: { check: Check; result: CheckResult }[],
  tree: string,
  ports: CheckPorts,
): Promise<{ uncovered: string[]; untried: string[] }> {
  const { repository } = (await ports.install(tree)).workspaceConfig;
  const deadline = Date.now() + TIME_LIMIT_MS;
  const untried = new Set<TreeEntry[]>();
  let unread = groupSourceByFolder(await repository.entries(tree));

  for (const { check, result } of runs.toSorted((a, b) => a.result.durationMs - b.result.durationMs)) {
    if (!unread.length) break;

    const candidates = unread.map(({ files }) => files);
    const read = await findGroupsRead(result, candidates, async (groups) => {
      if (Date.now() > deadline) {
        for (const group of groups) untried.add(group);
        return result;
      }
      const broken = await plantErrors(repository, tree, groups.flatMap(sample));
      return ports.check({ ...check, needsVerdictOnly: result.passed }, broken, { phase: "coverage" });
    });
    unread = unread.filter(({ files }) => !read.includes(files));
  }

  const names = (isUntried: boolean) =>
    unread.filter(({ files }) => untried.has(files) === isUntried).map(({ name }) => name);
  return { uncovered: names(false), untried: names(true) };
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

function sample(files: TreeEntry[]): TreeEntry[] {
  const stride = Math.ceil(files.length / MAX_FILES_PER_FOLDER);
  return files.filter((_, index) => index % stride === 0);
}

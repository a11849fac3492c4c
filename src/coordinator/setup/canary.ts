import { posix } from "node:path";
import { plantErrors, sampleFiles } from "../../attempt/validators/plant-errors.ts";
import { findUnreadGroups, type Group } from "../../attempt/validators/read-files.ts";
import { groupBy } from "../../base/group-by.ts";
import { isWithin } from "../../base/paths.ts";
import { type Check, type CheckResult, isMet } from "../../checks/check.ts";
import { isSourceFile } from "../../checks/file-kinds.ts";
import type { CheckContext } from "./check-context.ts";

const MAX_PATHS_SHOWN = 10;

/**
 * Returns the first path in the checks' scope that none of them reads. Few tools list the files that they read, so this
 * plants syntax errors under the path and runs the checks again. One check that notices is enough, because each may
 * cover a different language or package.
 */
export async function findUncheckedPath(baselines: [Check, CheckResult][], context: CheckContext) {
  for (const path of new Set(baselines.flatMap(([check]) => check.scope))) {
    if (baselines.some(([check, result]) => hasResultsIn(path, check, result))) continue;

    const broken = await withSyntaxErrors(path, context);
    const checks = baselines.map(([check]) => check);
    if (broken && !(await isNoticed(path, broken, checks, context))) return path;
  }
  return undefined;
}

const isMetIn = (path: string, check: Check, result: CheckResult) => isMet({ ...check, scope: [path] }, result);

const hasResultsIn = (path: string, check: Check, result: CheckResult) =>
  !isMetIn(path, check, result) || result.tests.some(({ file }) => isWithin(file ?? "", path));

async function isNoticed(path: string, broken: string, checks: Check[], { ports }: CheckContext): Promise<boolean> {
  for (const check of checks) {
    if (!isMetIn(path, check, await ports.check(check, broken, { phase: "canary" }))) return true;
  }
  return false;
}

/**
 * Returns the starting tree with errors in a sample of the source files under a path, or undefined if there are none.
 */
async function withSyntaxErrors(folder: string, context: CheckContext): Promise<string | undefined> {
  const sources = await listSources([folder], context);
  if (!sources.length) return undefined;
  return plantErrors(context.workspaceConfig.repository, context.start, [sampleFiles(sources)]);
}

async function listSources(scope: string[], { workspaceConfig, start }: CheckContext) {
  return (await workspaceConfig.repository.entries(start)).filter(
    ({ path, mode }) => scope.some((folder) => isWithin(path, folder)) && isSourceFile(path) && mode.startsWith("100"),
  );
}

/**
 * Names the folders under the goal's paths that its checks skip. Leaving out a folder is often deliberate, so this does
 * not block the goal. Tests are not asked, because they need not load every folder.
 */
export async function describeSkippedFolders(context: CheckContext): Promise<string[]> {
  const scoped = context.checks.filter(({ role, kind, scope }) => role === "until" && kind !== "test" && scope.length);
  const sentences: string[] = [];

  for (const [, checks] of groupBy(scoped, ({ kind }) => kind)) {
    const sources = await listSources(
      checks.flatMap(({ scope }) => scope),
      context,
    );
    const groups = [...groupBy(sources, ({ path }) => posix.dirname(path))].map(([, files]) => sampleFiles(files));
    // The baseline has shown that the checks read at least one folder.
    if (groups.length < 2) continue;

    const question = { checks, tree: context.start, groups, phase: "canary" } as const;
    const { unread, untried } = await findUnreadGroups(question, context.ports);
    const commands = checks.map(({ command }) => `\`${command}\``).join(" or ");
    if (unread.length)
      sentences.push(`Not checked: ${nameFolders(unread, groups)}. ${commands} would not notice a syntax error there.`);
    if (untried.length)
      sentences.push(`Time ran out to try whether ${commands} reads ${nameFolders(untried, groups)}.`);
  }
  return sentences;
}

/** Names the outermost folders that hold only these groups. The files of any other group are named one by one. */
function nameFolders(groups: Group[], all: Group[]): string {
  const others = all.filter((group) => !groups.includes(group)).flat();
  const names = groups.flatMap((group) => {
    const folder = posix.dirname(group[0]?.path ?? "");
    const isWhole = folder !== "." && !others.some(({ path }) => isWithin(path, folder));
    return isWhole ? `${folder}/` : group.map(({ path }) => path);
  });
  const folders = names.filter((name) => name.endsWith("/"));
  const outermost = names.filter((name) => !folders.some((folder) => folder !== name && name.startsWith(folder)));
  const more = outermost.length > MAX_PATHS_SHOWN ? ` and ${outermost.length - MAX_PATHS_SHOWN} more` : "";
  return `${outermost.slice(0, MAX_PATHS_SHOWN).join(", ")}${more}`;
}

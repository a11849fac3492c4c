import { plantErrors } from "../../attempt/validators/plant-errors.ts";
import { isWithin } from "../../base/paths.ts";
import { type Check, type CheckResult, isMet } from "../../checks/check.ts";
import { isSourceFile } from "../../checks/file-kinds.ts";
import type { CheckContext } from "./check-context.ts";

/** Each file costs a process, and the check has to notice only one of them. */
const MAX_FILES = 25;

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
async function withSyntaxErrors(
  folder: string,
  { workspaceConfig: { repository }, start }: CheckContext,
): Promise<string | undefined> {
  const sources = (await repository.entries(start)).filter(
    ({ path, mode }) => isWithin(path, folder) && isSourceFile(path) && mode.startsWith("100"),
  );
  if (!sources.length) return undefined;

  const stride = Math.ceil(sources.length / MAX_FILES);
  const sample = sources.filter((_, index) => index % stride === 0);
  return plantErrors(repository, start, sample);
}

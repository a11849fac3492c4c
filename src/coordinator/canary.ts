import { type Check, type CheckResult, isMet } from "../checks/check.ts";
import { isWithin } from "../config/paths.ts";
import { isSourceFile } from "../validators/guard/languages/index.ts";
import { plantErrors } from "../validators/plant-errors.ts";
import type { Grounds } from "./grounds.ts";

/** Each costs a process, and one that the check notices is enough. */
const MAX_FILES = 25;

/**
 * The first path that these checks pass on only because none of them looks there. Few tools say which files they read,
 * so this breaks the files and sees whether a check notices. One is enough: each may cover its own language or package.
 */
export async function overlookedPath(baselines: [Check, CheckResult][], grounds: Grounds) {
  for (const path of new Set(baselines.flatMap(([check]) => check.scope))) {
    if (baselines.some(([check, result]) => showsWorkIn(path, check, result))) continue;

    const broken = await withSyntaxErrors(path, grounds);
    const checks = baselines.map(([check]) => check);
    if (broken && !(await isNoticed(path, broken, checks, grounds))) return path;
  }
  return undefined;
}

const isMetIn = (path: string, check: Check, result: CheckResult) => isMet({ ...check, scope: [path] }, result);

const showsWorkIn = (path: string, check: Check, result: CheckResult) =>
  !isMetIn(path, check, result) || result.tests.some(({ file }) => isWithin(file ?? "", path));

async function isNoticed(path: string, broken: string, checks: Check[], { ports }: Grounds): Promise<boolean> {
  for (const check of checks) {
    if (!isMetIn(path, check, await ports.check(check, broken, { phase: "canary" }))) return true;
  }
  return false;
}

/** The start, with an error in source files from all over this path. Undefined if it has none. */
async function withSyntaxErrors(within: string, { site: { repository }, start }: Grounds): Promise<string | undefined> {
  const sources = (await repository.entries(start)).filter(
    ({ path, mode }) => isWithin(path, within) && isSourceFile(path) && mode.startsWith("100"),
  );
  if (!sources.length) return undefined;

  const stride = Math.ceil(sources.length / MAX_FILES);
  const sample = sources.filter((_, index) => index % stride === 0);
  return plantErrors(repository, start, sample);
}

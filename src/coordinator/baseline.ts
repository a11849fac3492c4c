import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Check, type CheckResult, isMet, problemsOf } from "../checks/check.ts";
import { diagnose, type Surroundings } from "../checks/diagnose.ts";
import { ECOSYSTEMS } from "../checks/ecosystems/index.ts";
import { aimedChecks } from "../executors/executor.ts";
import { setupProblem } from "../queue/ending.ts";
import type { CheckRecord, CheckState } from "../queue/result.ts";
import type { Grounds } from "./grounds.ts";

interface BaselineOptions {
  /** Leave out the watched checks when the aimed ones pass already. */
  stopIfMet: boolean;
  report?(checks: CheckRecord[]): void;
}

/** Runs the checks before any work, and halts at one that cannot run. Says whether the goal is met already. */
export async function takeBaseline(grounds: Grounds, { stopIfMet, report }: BaselineOptions): Promise<boolean> {
  const { checks, start, ports } = grounds;
  const surroundings = await surroundingsOf(grounds);
  const results = new Map<Check, CheckResult>();

  const take = async (check: Check) => {
    const result = await ports.check(check, start);
    results.set(check, result);
    report?.(checks.map((each) => checkRecord(each, results.get(each))));

    const problem = diagnose(check, result, surroundings) ?? looksAtNothing(check, result);
    if (problem) throw setupProblem(problem);
  };

  for (const check of aimedChecks(grounds)) await take(check);
  const isAlreadyMet =
    checks.some(({ role }) => role === "until") && [...results].every(([check, result]) => isMet(check, result));
  if (isAlreadyMet && stopIfMet) report?.([...results].map(([check, result]) => checkRecord(check, result, result)));
  else for (const check of checks.filter(({ role }) => role === "watched")) await take(check);
  return isAlreadyMet;
}

export async function surroundingsOf({ site: { repository, sandbox }, files }: Grounds): Promise<Surroundings> {
  const installs = await Promise.all(ECOSYSTEMS.map((ecosystem) => ecosystem.missingInstall?.(files)));
  const isInTree = (path: string) =>
    files.paths.some((tracked) => `${tracked}/`.startsWith(`${path.replace(/\/$/, "")}/`));
  return {
    missingInstall: installs.find(Boolean),
    isOffline: sandbox.kind === "bubblewrap",
    isLeftBehind: (path) =>
      /^(?!\/|\.git\b)/.test(path) &&
      !path.includes("..") &&
      /\w/.test(path) &&
      existsSync(join(repository.project.root, path)) &&
      !files.isInstalled(path) &&
      !isInTree(path),
  };
}

function looksAtNothing(check: Check, result: CheckResult): string | undefined {
  if (check.role !== "until" || !result.empty || !result.passed) return undefined;
  const cure = check.adHoc ? "Give a command that does" : `Set \`checks.${check.name}\` to a command that does`;
  return `\`${check.command}\` passes, but only because it finds nothing to look at. ${cure}.`;
}

export function checkRecord(check: Check, before?: CheckResult, after?: CheckResult): CheckRecord {
  const { name, kind, command, role } = check;
  const state = (result: CheckResult): CheckState => (isMet(check, result) ? "pass" : result.passed ? "empty" : "fail");
  return {
    name,
    kind,
    command,
    role,
    before: before ? state(before) : null,
    after: after ? state(after) : null,
    problemsBefore: before ? problemsOf(check, before).length : null,
    problemsAfter: after ? problemsOf(check, after).length : null,
  };
}

import { CHECK_KINDS, type Check, type CheckResult, isMet, problemsOf } from "../checks/check.ts";
import { whyInconclusive } from "../checks/conclusive.ts";
import { aimedChecks } from "../executors/executor.ts";
import { setupProblem } from "../queue/ending.ts";
import type { CheckRecord, CheckState } from "../queue/result.ts";
import { overlookedPath } from "./canary.ts";
import type { Grounds } from "./grounds.ts";

interface BaselineOptions {
  /** An aimed check that passes is a verdict: it must have looked, and if all pass, the watched ones are left out. */
  stopIfMet: boolean;
  report?(checks: CheckRecord[]): void;
}

/** Runs the checks before any work, and halts at one that cannot run. Says whether the goal is met already. */
export async function takeBaseline(grounds: Grounds, { stopIfMet, report }: BaselineOptions): Promise<boolean> {
  const { checks, start, ports } = grounds;
  const results = new Map<Check, CheckResult>();

  async function take(check: Check): Promise<void> {
    const result = await ports.check(check, start);
    results.set(check, result);
    report?.(checks.map((each) => checkRecord(each, results.get(each))));

    const problem = result.passed ? looksAtNothing(check, result, grounds) : await grounds.diagnose(check, result);
    if (problem) throw setupProblem(problem);
  }

  for (const check of aimedChecks(grounds)) await take(check);
  if (stopIfMet) await requireCoverage([...results], grounds);

  const isAimed = checks.some(({ role }) => role === "until");
  const isAlreadyMet = isAimed && [...results].every(([check, result]) => isMet(check, result));
  if (isAlreadyMet && stopIfMet) {
    report?.([...results].map(([check, result]) => checkRecord(check, result, result)));
    return true;
  }

  for (const check of checks.filter(({ role }) => role === "watched")) await take(check);
  return isAlreadyMet;
}

/** For each kind of check that the goal aims at, one has to look at each path that it names. */
async function requireCoverage(baselines: [Check, CheckResult][], grounds: Grounds): Promise<void> {
  for (const kind of CHECK_KINDS) {
    const ofKind = baselines.filter(([check]) => check.kind === kind && check.scope.length);
    const path = await overlookedPath(ofKind, grounds);
    if (!path) continue;

    const commands = ofKind.map(([{ command }]) => `\`${command}\``);
    const subject = commands.length > 1 ? `None of ${commands.join(", ")} looks` : `${commands[0]} does not look`;
    throw setupProblem(
      `${subject} at ${path}: even a syntax error there goes unnoticed. Include the path in the tool's settings.`,
    );
  }
}

/** With `--until`, giving the check something to look at may be the very goal. */
function looksAtNothing(check: Check, result: CheckResult, { isAimedByText }: Grounds): string | undefined {
  if (check.role !== "until" || !result.empty || !isAimedByText) return undefined;
  return `\`${check.command}\` passes, but only because it finds nothing to look at. Set \`checks.${check.name}\` to a command that does.`;
}

export function checkRecord(check: Check, before?: CheckResult, after?: CheckResult): CheckRecord {
  const { name, kind, command, role, scope } = check;
  const state = (result: CheckResult): CheckState => {
    if (isMet(check, result)) return "pass";
    return result.passed ? "empty" : "fail";
  };

  return {
    name,
    kind,
    command,
    role,
    scope,
    conclusive: after !== undefined && !whyInconclusive(check, after, before),
    before: before ? state(before) : null,
    after: after ? state(after) : null,
    problemsBefore: before ? problemsOf(check, before).length : null,
    problemsAfter: after ? problemsOf(check, after).length : null,
  };
}

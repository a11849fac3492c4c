import { planRuns, withRunsAhead } from "../../attempt/ports.ts";
import { getMustPassChecks } from "../../attempt/spec.ts";
import { CHECK_KINDS, type Check, type CheckResult, isMet, listProblems } from "../../checks/check.ts";
import { explainInconclusive } from "../../checks/conclusive.ts";
import { setupProblem } from "../../state/queue/ending.ts";
import type { CheckRecord, CheckState } from "../../state/queue/result.ts";
import { findUncheckedPath } from "./canary.ts";
import type { CheckContext } from "./check-context.ts";

interface BaselineOptions {
  /** Skips the watched checks if all aimed checks pass. Also verifies that the aimed checks cover the goal's paths. */
  stopIfMet: boolean;
  report?(checks: CheckRecord[]): void;
}

/** Runs the checks before any work, and returns whether the goal is already met. Halts if a check cannot run. */
export function takeBaseline(context: CheckContext, options: BaselineOptions): Promise<boolean> {
  const runs = planRuns([...getMustPassChecks(context), ...listAwaitedChecks(context)], context.start);
  return withRunsAhead(context.ports, runs, () => collectBaseline(context, options));
}

const listAwaitedChecks = ({ checks }: CheckContext) =>
  checks.filter(({ role, isBaselineDeferred }) => role === "watched" && !isBaselineDeferred);

async function collectBaseline(context: CheckContext, { stopIfMet, report }: BaselineOptions): Promise<boolean> {
  const { checks, start, ports } = context;
  const results = new Map<Check, CheckResult>();

  async function take(check: Check): Promise<void> {
    const result = await ports.check(check, start);
    results.set(check, result);
    report?.(checks.map((each) => toCheckRecord(each, results.get(each))));

    const problem = result.passed ? diagnoseEmptyCheck(check, result, context) : await context.diagnose(check, result);
    if (problem) throw setupProblem(problem);
  }

  for (const check of getMustPassChecks(context)) await take(check);
  if (stopIfMet) await requireCoverage([...results], context);

  const isAimed = checks.some(({ role }) => role === "until");
  const isAlreadyMet = isAimed && [...results].every(([check, result]) => isMet(check, result));
  if (isAlreadyMet && stopIfMet) {
    report?.([...results].map(([check, result]) => toCheckRecord(check, result, result)));
    return true;
  }

  for (const check of listAwaitedChecks(context)) await take(check);
  return isAlreadyMet;
}

/** Halts unless every path that the goal names is read by at least one aimed check of each kind. */
async function requireCoverage(baselines: [Check, CheckResult][], context: CheckContext): Promise<void> {
  for (const kind of CHECK_KINDS) {
    const ofKind = baselines.filter(([check]) => check.kind === kind && check.scope.length);
    const path = await findUncheckedPath(ofKind, context);
    if (!path) continue;

    const commands = ofKind.map(([{ command }]) => `\`${command}\``);
    const subject = commands.length > 1 ? `None of ${commands.join(", ")} looks` : `${commands[0]} does not look`;
    throw setupProblem(
      `${subject} at ${path}: even a syntax error there goes unnoticed. Include the path in the tool's settings.`,
    );
  }
}

/**
 * Explains a check that passes because it has no input. With `--until` this is allowed: adding input may be the goal.
 */
function diagnoseEmptyCheck(check: Check, result: CheckResult, { isAimedByText }: CheckContext): string | undefined {
  if (check.role !== "until" || !result.empty || !isAimedByText) return undefined;
  return `\`${check.command}\` passes, but only because it finds nothing to look at. Set \`checks.${check.name}\` to a command that does.`;
}

export function toCheckRecord(check: Check, before?: CheckResult, after?: CheckResult): CheckRecord {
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
    conclusive: after !== undefined && !explainInconclusive(check, after, before),
    before: before ? state(before) : null,
    after: after ? state(after) : null,
    problemsBefore: before ? listProblems(check, before).length : null,
    problemsAfter: after ? listProblems(check, after).length : null,
  };
}

// The part of the doctor that runs the project's checks, and finds the source that none of them reads.
import { findUncoveredFolders } from "../../attempt/validators/uncovered-folders.ts";
import { nextStep } from "../../base/next-step.ts";
import { toPrintable } from "../../base/printable.ts";
import { formatDuration } from "../../base/units.ts";
import { type Check, type CheckResult, describeFinding, filterByStatus, listProblems } from "../../checks/check.ts";
import { explainInconclusive } from "../../checks/conclusive.ts";
import { diagnoseSetupProblem } from "../../checks/diagnose.ts";
import { createDiagnosisContext } from "../../checks/diagnosis-context.ts";
import { summariseFailure } from "../../checks/explain.ts";
import { findCheckReaders } from "../../checks/standard-report.ts";
import type { CheckContext } from "../../coordinator/setup/check-context.ts";
import type { Diagnosis, Report } from "./doctor.ts";

const MAX_PROBLEM_LENGTH = 300;
const NO_CHECKS = "None found, so results cannot be checked. Name some under `checks` in the project's settings.";

/** Returns whether the project has checks, and each was seen to run to its end. */
export async function diagnoseChecks(context: CheckContext, report: Report): Promise<boolean> {
  const { checks, relatedChecks, start, ports } = context;
  for (const { name, command } of relatedChecks)
    report(name, "ok", `\`${command}\` runs only the tests near a change, so it was not tried`);
  if (!checks.length && !relatedChecks.length) {
    report("checks", "warn", NO_CHECKS, [nextStep("To create that file", "init")]);
    return false;
  }

  const runs: { check: Check; result: CheckResult }[] = [];
  let isComplete = true;
  for (const check of checks) {
    const result = await ports.check(check, start);
    const cause = diagnoseSetupProblem(check, result, await createDiagnosisContext(context));
    const { status, message } = cause ? { status: "fail" as const, message: cause } : describeRun(check, result);
    report(check.name, status, message);

    if (status !== "fail") runs.push({ check, result });
    isComplete &&= status !== "fail" && !explainInconclusive(check, result);
  }

  // While a check cannot run, the folders that it would read look uncovered.
  if (runs.length === checks.length && !relatedChecks.length) await diagnoseCoverage(runs, context, report);
  return isComplete;
}

function describeRun(check: Check, result: CheckResult): Pick<Diagnosis, "status" | "message"> {
  const took = `in a fresh workspace (${formatDuration(result.durationMs)})`;
  if (result.passed && !result.empty) return { status: "ok", message: `\`${check.command}\` passes ${took}` };

  const summary = `${summariseFailure(check, result)} ${took}${describeFirstProblem(check, result)}`;
  const otherwise = `Correct \`checks.${check.name}\`, or drop the check with \`checks.${check.name}: off\`.`;
  if (result.passed) return { status: "fail", message: `${summary}. ${otherwise}` };

  // A tool that goald can read lists its tests or its findings whenever it runs.
  const isKnown = findCheckReaders(check).some(({ kind }) => kind === check.kind);
  const hasResults =
    check.kind === "test"
      ? filterByStatus(result.tests, "pass", "fail").length > 0 || result.findings.some(({ code }) => code === "failed")
      : result.findings.some(({ file, code }) => file || code);
  if (isKnown && !hasResults)
    return { status: "fail", message: `${summary}\nIt ${check.kind === "test" ? "ran no test" : "checked no file"}.` };

  const gap = explainInconclusive(check, result);
  return { status: "warn", message: gap ? `${summary}\nIt ${gap}.` : summary };
}

/**
 * Quotes a failed check's first problem. A check that passes in the user's shell can fail here, often because it needs
 * a git-ignored file.
 */
function describeFirstProblem(check: Check, result: CheckResult): string {
  if (result.passed || result.timedOut) return "";
  const [problem] = listProblems(check, result);
  const shown = problem ? describeFinding(problem) : (result.output.trim().split("\n").at(-1) ?? "");
  return shown && `: ${toPrintable(shown).replace(/\s+/g, " ").trim().slice(0, MAX_PROBLEM_LENGTH)}`;
}

async function diagnoseCoverage(
  runs: { check: Check; result: CheckResult }[],
  { start, ports }: CheckContext,
  report: Report,
): Promise<void> {
  const { uncovered, untried } = await findUncoveredFolders(runs, start, ports);
  const list = (folders: string[]) => toPrintable(folders.join(", "));

  if (uncovered.length) {
    const advice = "Changes there will be unchecked. To cover them, add a check under `checks`.";
    report("coverage", "warn", `No check notices a syntax error in ${list(uncovered)}. ${advice}`);
  }
  if (untried.length) report("coverage", "warn", `The checks are too slow to try whether they read ${list(untried)}.`);
}

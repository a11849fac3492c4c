import { errorMessage } from "../base/errors.ts";
import { type CheckReport, type Finding, filterByStatus, hasProblems, OTHER_STEP_FAILS } from "./check.ts";
import type { ToolReader, ToolRun } from "./ecosystem.ts";
import { hasReachedLastStep, listFailedSteps, readFailedSteps } from "./keep-going.ts";
import { withoutPositions } from "./parsing/messages.ts";
import { readFailureText, readPlainOutput, readPlainTests } from "./parsing/plain-output.ts";
import { parseSteps } from "./parsing/shell.ts";
import { countsFailures } from "./parsing/summary.ts";
import { isTapUnfinished } from "./parsing/tap.ts";
import { isOwnReportReader } from "./standard-report.ts";

// Long lines such as minified code are cut, because patterns are slow on them. Lines of JSON must stay whole.
const OVERLONG_LINE = /^(?!\{")(.{2000}).+/gm;

const COUNTS_FAILURES: Finding = {
  file: null,
  line: null,
  code: "",
  message: "The command exits with 0, but its output counts failed tests.",
};

/** Combines the reports of a check's readers. If they do not explain a failure, the output is read as plain text. */
export function readRun(readers: ToolReader[], fullRun: ToolRun): CheckReport {
  // Steps that recorded a failure have exited with 0, so that the command would go on. See keep-going.ts.
  const hasFailedSteps = listFailedSteps(fullRun).length > 0;
  const ranAllSteps = fullRun.exitCode === 0;
  const output = fullRun.output.replace(OVERLONG_LINE, "$1");
  const hasPlainTests = !readers.some(({ kind }) => kind === "test") && !fullRun.check.report;
  // Many hand-written test programs print how many tests failed, and then exit with 0.
  const hidesFailure = ranAllSteps && hasPlainTests && fullRun.check.kind === "test" && countsFailures(output);
  const exitCode = (hasFailedSteps && ranAllSteps) || hidesFailure ? 1 : fullRun.exitCode;
  const run = { ...fullRun, exitCode, output };
  const reports = new Map(readers.map((reader) => [reader, readOrReportCrash(reader, run)]));
  const all = [...reports.values()];
  const failed = run.exitCode !== 0;

  // Only readers of the check's own kind decide whether it is empty. For the test check `tsc && vitest run`, that is
  // vitest.
  const ofItsKind = readers.filter(({ kind }) => kind === run.check.kind).map((reader) => reports.get(reader));
  const deciding = ofItsKind.length ? ofItsKind : all;

  const { findings: stepFindings, unreadStep } = readFailedSteps(reports, run);
  if (hasFailedSteps && !ranAllSteps) stepFindings.push(OTHER_STEP_FAILS);
  const skippedStep = ranAllSteps || hasReachedLastStep(run) ? undefined : findSkippedStep(reports, run);
  const hasGap =
    Boolean(skippedStep ?? unreadStep) || (hasFailedSteps && !ranAllSteps) || (failed && isTapUnfinished(run.output));

  // A tool that has written a report may exit with 0 whatever it found.
  const counted = [...reports].filter(([reader]) => failed || isOwnReportReader(reader));
  const report: CheckReport = {
    findings: [...counted.flatMap(([, { findings }]) => findings), ...stepFindings],
    tests: all.flatMap(({ tests }) => tests),
    stoppedEarly: run.exitCode === null || hasGap || all.some(({ stoppedEarly }) => stoppedEarly),
    skippedStep,
    unreadStep,
    ranToEnd: hasFailedSteps || all.some(({ ranToEnd }) => ranToEnd),
    reportProblem: all.find(({ reportProblem }) => reportProblem)?.reportProblem,
    readerError: all.find(({ readerError }) => readerError)?.readerError,
  };
  if (!report.tests.length && hasPlainTests) report.tests = readPlainTests(run);

  // A failed check does not count as empty if the failure could come from a step that has no reader.
  const unread = parseSteps(run.check.expanded).filter(
    ({ text }) => !readers.some(({ pattern }) => pattern.test(text)),
  );
  const mayFailElsewhere = failed && unread.some(({ text }) => !/^(failed=\d|exit\b|echo\b)/.test(text));
  const isEmpty = deciding.length > 0 && deciding.every((each) => each?.empty);
  report.empty = isEmpty && !mayFailElsewhere && !hasProblems(report) && !filterByStatus(report.tests, "pass").length;

  if (failed && !report.empty && !hasProblems(report)) report.findings = readPlainOutput(run).findings;
  if (hidesFailure && !hasProblems(report)) report.findings = [COUNTS_FAILURES];
  if (failed && !readers.length) report.failureText = readFailureText(run);
  report.findings = report.findings.map((finding) => ({ ...finding, message: withoutPositions(finding.message) }));
  return report;
}

/**
 * After a reader crashes, the exit code and plain text can still reject a change. The run cannot count as evidence for
 * one.
 */
function readOrReportCrash(reader: ToolReader, run: ToolRun): CheckReport {
  try {
    return reader.read(run);
  } catch (error) {
    return { findings: [], tests: [], readerError: errorMessage(error) || "unknown error" };
  }
}

/** The first step after `&&` that shows no sign of having run. */
function findSkippedStep(reports: Map<ToolReader, CheckReport>, { check }: ToolRun): string | undefined {
  const steps = parseSteps(check.expanded);
  const withResults = [...reports].filter(([, { findings, tests }]) => findings.length + tests.length > 0);

  return steps.find((step, index) => {
    const isFirstOf = ({ pattern }: ToolReader) => steps.findIndex(({ text }) => pattern.test(text)) === index;
    const hasRun = withResults.some(([reader]) => isFirstOf(reader));
    const followsFailure = withResults.some(
      ([{ pattern }, report]) => hasProblems(report) && steps.slice(0, index).some(({ text }) => pattern.test(text)),
    );
    return (
      step.needsPreviousSuccess && !hasRun && (followsFailure || !withResults.some(([, report]) => hasProblems(report)))
    );
  })?.text;
}

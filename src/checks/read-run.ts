import { errorMessage } from "../base/errors.ts";
import { type CheckReport, filterByStatus, hasProblems } from "./check.ts";
import type { ToolReader, ToolRun } from "./ecosystem.ts";
import { withoutPositions } from "./parsing/messages.ts";
import { readFailureText, readPlainOutput, readPlainTests } from "./parsing/plain-output.ts";
import { parseSteps } from "./parsing/shell.ts";
import { isTapUnfinished } from "./parsing/tap.ts";

// Long lines such as minified code are cut, because patterns are slow on them. Lines of JSON must stay whole.
const OVERLONG_LINE = /^(?!\{")(.{2000}).+/gm;

/** Combines the reports of a check's readers. If they do not explain a failure, the output is read as plain text. */
export function readRun(readers: ToolReader[], fullRun: ToolRun): CheckReport {
  const run = { ...fullRun, output: fullRun.output.replace(OVERLONG_LINE, "$1") };
  const reports = new Map(readers.map((reader) => [reader, readOrReportCrash(reader, run)]));
  const all = [...reports.values()];
  const failed = run.exitCode !== 0;

  // Only readers of the check's own kind decide whether it is empty. For the test check `tsc && vitest run`, that is
  // vitest.
  const ofItsKind = readers.filter(({ kind }) => kind === run.check.kind).map((reader) => reports.get(reader));
  const deciding = ofItsKind.length ? ofItsKind : all;

  const stoppedEarly = run.exitCode === null || all.some(({ stoppedEarly }) => stoppedEarly);
  const report: CheckReport = {
    findings: failed ? all.flatMap(({ findings }) => findings) : [],
    tests: all.flatMap(({ tests }) => tests),
    stoppedEarly: stoppedEarly || (failed && (hasSkippedSteps(reports, run) || isTapUnfinished(run.output))),
    readerError: all.find(({ readerError }) => readerError)?.readerError,
  };
  if (!report.tests.length && !readers.some(({ kind }) => kind === "test")) report.tests = readPlainTests(run);

  // A failed check does not count as empty if the failure could come from a step that has no reader.
  const unread = parseSteps(run.check.expanded).filter(
    ({ text }) => !readers.some(({ pattern }) => pattern.test(text)),
  );
  const mayFailElsewhere = failed && unread.some(({ text }) => !/^(failed=\d|exit\b|echo\b)/.test(text));
  const isEmpty = deciding.length > 0 && deciding.every((each) => each?.empty);
  report.empty = isEmpty && !mayFailElsewhere && !hasProblems(report) && !filterByStatus(report.tests, "pass").length;

  if (failed && !report.empty && !hasProblems(report)) report.findings = readPlainOutput(run).findings;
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

/** Whether a step after `&&` shows no sign of having run. */
function hasSkippedSteps(reports: Map<ToolReader, CheckReport>, { check }: ToolRun): boolean {
  const steps = parseSteps(check.expanded);
  const withResults = [...reports].filter(([, { findings, tests }]) => findings.length + tests.length > 0);

  return steps.some((step, index) => {
    const isFirstOf = ({ pattern }: ToolReader) => steps.findIndex(({ text }) => pattern.test(text)) === index;
    const hasRun = withResults.some(([reader]) => isFirstOf(reader));
    const followsFailure = withResults.some(
      ([{ pattern }, report]) => hasProblems(report) && steps.slice(0, index).some(({ text }) => pattern.test(text)),
    );
    return (
      step.needsPreviousSuccess && !hasRun && (followsFailure || !withResults.some(([, report]) => hasProblems(report)))
    );
  });
}

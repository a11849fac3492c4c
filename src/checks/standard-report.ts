// Reads the reports that a check names in its `report` setting.
import { type Check, type CheckReport, filterByStatus, mergeReports, testAsFinding } from "./check.ts";
import type { ToolReader, ToolRun } from "./ecosystem.ts";
import { findReaders } from "./ecosystems/index.ts";
import { readJunit, readJunitReports } from "./parsing/junit.ts";
import { listReportFiles } from "./parsing/reports.ts";
import { readSarif } from "./parsing/sarif.ts";
import { isTapUnfinished, readTap } from "./parsing/tap.ts";

/** Matches any step but those that only prepare a folder or a variable. */
const MAY_WRITE_REPORT = /^(?!(mkdir|rm|rimraf|cp|export|echo) )/;

/** The readers of a check. Its own reports replace the built-in readers of its kind, which would list everything twice. */
export function findCheckReaders({ expanded, kind, report, isMeasurement }: Check): ToolReader[] {
  if (isMeasurement) return [];
  const builtIn = findReaders(expanded);
  if (!report) return builtIn;

  const own: ToolReader = {
    pattern: MAY_WRITE_REPORT,
    kind,
    reportFiles: report,
    read: (run) => readReports(report, run),
  };
  return [...builtIn.filter((reader) => reader.kind !== kind), own];
}

export const isOwnReportReader = ({ pattern }: ToolReader) => pattern === MAY_WRITE_REPORT;

function readReports(globs: string[], run: ToolRun): CheckReport {
  const files = listReportFiles(run, globs).map(({ path, text }) => ({ path, report: readReport(text, run) }));
  const reports = files.flatMap(({ report }) => report ?? []);
  const { findings, tests, empty, stoppedEarly } = mergeReports(reports);

  // A folder of reports can hold logs too. Any other file that cannot be read may be a report that was cut off.
  const unreadable = files.find(
    ({ path, report }) => !report && (!reports.length || /\.(xml|json|sarif|tap)$/.test(path)),
  );
  const reportProblem = unreadable
    ? `wrote ${unreadable.path}, which is not complete JUnit XML, TAP or SARIF`
    : files.length
      ? undefined
      : `wrote no report at ${globs.join(", ")}`;
  const state = { reportProblem, stoppedEarly: stoppedEarly || Boolean(reportProblem) };

  // A linter's report lists only problems. As tests, they would seem deleted once they are fixed.
  const runsTests = run.check.kind === "test" || run.check.kind === "other";
  if (runsTests)
    return {
      ...state,
      findings,
      tests,
      empty: empty && run.exitCode === 0,
      ranToEnd: !tests.length && findings.length > 0,
    };
  return { ...state, findings: [...findings, ...filterByStatus(tests, "fail").map(testAsFinding)], tests: [] };
}

function readReport(text: string, run: ToolRun): CheckReport | undefined {
  if (/^\s*</.test(text)) return readJunit(text) && readJunitReports([text], run);
  if (/^\s*\{/.test(text)) return readSarif(text, run);
  if (!/^(TAP version \d+|1\.\.\d+)/m.test(text)) return undefined;

  const tests = readTap(text);
  const stoppedEarly = isTapUnfinished(text);
  return { findings: [], tests, stoppedEarly, empty: !stoppedEarly && tests.every(({ status }) => status === "skip") };
}

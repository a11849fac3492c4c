import { isWithin } from "../base/paths.ts";

/** In the order in which they run: the quick ones first. */
export const CHECK_KINDS = ["typecheck", "lint", "build", "test", "other"] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

export interface Check {
  name: string;
  kind: CheckKind;
  /** As a person would type it at the project's root. */
  command: string;
  /**
   * The command with package scripts and Makefile targets replaced by their text. It shows which tools the check runs.
   */
  expanded: string;
  /** `until`: the goal aims at it. `required`: it must pass at the end. `watched`: it must not get worse. */
  role: "until" | "required" | "watched";
  /** Given on the command line, and not one of the project's own. */
  adHoc: boolean;
  /** Left out of a goal that does not ask for it. See `DetectedCheck`. */
  isOnRequest?: boolean;
  /** From the `related` setting: unless the goal names the check, only the test files near a change are run. */
  runsRelated?: boolean;
  /** The work begins without waiting for this check's baseline, which will probably pass. */
  isBaselineDeferred?: boolean;
  /** When not empty, only findings and failing tests under these paths need fixing. */
  scope: string[];
  /** `scope` is one subtask's part of the goal. */
  isPart?: boolean;
  timeoutMs: number;
  network: boolean;
  /** The names of the variables that the check gets from the submitting shell. */
  env: string[];
  /** Paths or globs of the JUnit XML, TAP or SARIF files that the command writes. */
  report?: string[];
  /** The checks that run first in the same workspace, in order. Their own dependencies are included. */
  dependsOn?: Check[];
  /** The project's builds. They stand in for `dependsOn` if the check misses files without them. */
  mayNeed?: Check[];
  /** The caller only asks whether the check passes, so a run that stops at a failure is not continued. */
  needsVerdictOnly?: boolean;
  /** The command prints a goal's number. It runs as written, because structured output would change what it prints. */
  isMeasurement?: boolean;
}

export interface Finding {
  /** Relative to the project's root. */
  file: string | null;
  line: number | null;
  code: string;
  message: string;
}

export interface TestResult {
  /** Includes the test's suites but not its file. It must be the same in every run. */
  name: string;
  file: string | null;
  status: "pass" | "fail" | "skip";
  /** The first line of its docstring, which unittest prints beside its name. */
  description?: string;
  /** Why it failed. */
  message?: string;
  /** Set for a failing test that may be a whole program. It has cases of its own, and may have stopped at the first. */
  failureText?: FailureText;
}

/** What was read from a check's output. */
export interface CheckReport {
  /** The errors, apart from failing tests. A test file that cannot be loaded is a finding. */
  findings: Finding[];
  /** In the order that they ran. For a runner that has no reader, the order shows whether it went on after a failure. */
  tests: TestResult[];
  /** The tool found no files or no tests. */
  empty?: boolean;
  /** The tool stopped before checking everything, as after a syntax error. A fix can then reveal more problems. */
  stoppedEarly?: boolean;
  /** A step of the command that shows no sign of having run. */
  skippedStep?: string;
  /** A step that failed, and whose output does not show whether it checked everything. */
  unreadStep?: string;
  /** Every step is known to have finished, although the check failed. */
  ranToEnd?: boolean;
  /** What is wrong with the files of the check's `report` setting, as the rest of a sentence about its command. */
  reportProblem?: string;
  /** The lines about failures in the output. Set only for a failed run of a tool that has no reader. */
  failureText?: FailureText;
  /** The output was too long to read whole. */
  isTruncated?: boolean;
  /** The error with which a reader crashed. Findings and tests may then be missing. */
  readerError?: string;
}

export interface FailureText {
  lines: string[];
  /** The sum of totals such as "2 failed". */
  total: number;
}

export interface CheckResult extends CheckReport {
  passed: boolean;
  exitCode: number | null;
  timedOut: boolean;
  /** The start and the end of what the check printed. */
  output: string;
  durationMs: number;
  /** How often each counter ran, if the source had any. See syntax/counter.ts. */
  counts?: Record<string, number>;
}

export const filterByStatus = (tests: TestResult[], ...statuses: TestResult["status"][]) =>
  tests.filter(({ status }) => statuses.includes(status));

export const hasProblems = ({ findings, tests }: CheckReport) =>
  findings.length > 0 || filterByStatus(tests, "fail").length > 0;

/** Stands for a step that failed after the known problems, for a reason that was not read. */
export const OTHER_STEP_FAILS: Finding = {
  file: null,
  line: null,
  code: "",
  message: "Another step of the command fails.",
};

/** Whether a run failed, or would still fail without its known problems, for a reason that was not read. */
export const hasUnexplainedFailure = (result: CheckResult) =>
  !result.passed &&
  (!hasProblems(result) || result.findings.some(({ message }) => message === OTHER_STEP_FAILS.message));

/** A runner that stops at a failure lists nothing after it, or lists the rest as skipped. */
export const passesAfterLastFailure = (tests: TestResult[]) =>
  tests.findLast(({ status }) => status !== "skip")?.status === "pass";

/** Combines the reports of several runs of one tool. */
export const mergeReports = (reports: CheckReport[]): CheckReport => ({
  findings: reports.flatMap(({ findings }) => findings),
  tests: reports.flatMap(({ tests }) => tests),
  empty: reports.length > 0 && reports.every(({ empty }) => empty),
  stoppedEarly: reports.some(({ stoppedEarly }) => stoppedEarly),
});

/** The findings and failing tests that are within the check's scope. */
export function listProblems(check: Check, result: CheckReport): Finding[] {
  const all = [...result.findings, ...filterByStatus(result.tests, "fail").map(testAsFinding)];
  const isInScope = ({ file }: Pick<Finding, "file">) => check.scope.some((path) => isWithin(file ?? "", path));

  // A scope without tests names the code under test. Any test may cover that code, so all tests count.
  const isNarrowed = check.kind === "test" ? result.tests.some(isInScope) : check.scope.length > 0;
  return isNarrowed ? all.filter((problem) => problem.file === null || isInScope(problem)) : all;
}

export function isMet(check: Check, result: CheckResult): boolean {
  if (result.passed) return !result.empty;

  // A failed run still meets a scoped check if it ran to its end and all its problems are outside the scope.
  const isAccountedFor = hasProblems(result) && !result.stoppedEarly && !result.timedOut;
  return check.scope.length > 0 && isAccountedFor && listProblems(check, result).length === 0;
}

export const testAsFinding = ({ file, name, message }: TestResult): Finding => ({
  file,
  line: null,
  code: "failed",
  message: message ? `${name}: ${message}` : name,
});

export function describeFinding({ file, line, code, message }: Finding): string {
  const place = file && (line ? `${file}:${line}` : file);
  return [place, code, message].filter(Boolean).join(" ");
}

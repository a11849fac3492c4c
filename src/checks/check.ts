import { isWithin } from "../base/paths.ts";

/** In the order in which they run: the quick ones first. */
export const CHECK_KINDS = ["typecheck", "lint", "build", "test", "other"] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

export interface Check {
  name: string;
  kind: CheckKind;
  /** As a person would type it at the project's root. */
  command: string;
  /** The command with package scripts and Makefile targets written out, to tell which tools it runs. */
  expanded: string;
  /** `until`: the goal aims at it. `required`: it must pass at the end. `watched`: it must not get worse. */
  role: "until" | "required" | "watched";
  /** Given on the command line, and not one of the project's own. */
  adHoc: boolean;
  /** When not empty, only findings and tests under these paths have to go. */
  scope: string[];
  timeoutMs: number;
  network: boolean;
  /** Variables of the submitter's shell that it gets. */
  env: string[];
}

export interface Finding {
  /** Relative to the project's root. */
  file: string | null;
  line: number | null;
  code: string;
  message: string;
}

export interface TestResult {
  /** The same from run to run, with its suites but not its file. */
  name: string;
  file: string | null;
  status: "pass" | "fail" | "skip";
  /** Why it failed. */
  message?: string;
}

/** What a tool's output says. */
export interface CheckReport {
  /** What fails the check, apart from failing tests. A test file that cannot be loaded is a finding. */
  findings: Finding[];
  tests: TestResult[];
  /** It found no files or no tests to look at. */
  empty?: boolean;
  /** It gave up before looking at everything, as after a syntax error, so a fix can uncover more. */
  stoppedEarly?: boolean;
  /** For a failed run of a tool with no reader: what the output says of failures, beyond its findings and tests. */
  failureText?: FailureText;
  /** The output was too long to read whole. */
  isTruncated?: boolean;
  /** The error with which a reader crashed, so that findings and tests may be missing. */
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
  /** Both ends of what it printed. */
  output: string;
  durationMs: number;
}

export const filterByStatus = (tests: TestResult[], ...statuses: TestResult["status"][]) =>
  tests.filter(({ status }) => statuses.includes(status));

export const hasProblems = ({ findings, tests }: CheckReport) =>
  findings.length > 0 || filterByStatus(tests, "fail").length > 0;

/** What stands between a check and passing, as far as the goal is asked to care. */
export function listProblems(check: Check, result: CheckReport): Finding[] {
  const all = [...result.findings, ...filterByStatus(result.tests, "fail").map(testAsFinding)];
  const isInScope = ({ file }: Pick<Finding, "file">) => check.scope.some((path) => isWithin(file ?? "", path));

  // Where a path holds no tests, it names code under test, and any test may be the one that covers it.
  const isNarrowed = check.kind === "test" ? result.tests.some(isInScope) : check.scope.length > 0;
  return isNarrowed ? all.filter((problem) => problem.file === null || isInScope(problem)) : all;
}

export function isMet(check: Check, result: CheckResult): boolean {
  if (result.passed) return !result.empty;

  // With a scope, a failure counts as none only when all of it is accounted for elsewhere.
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

import { z } from "zod";
import type { CheckReport, Finding, TestResult } from "../../check.ts";
import type { ToolRun } from "../../ecosystem.ts";
import { parseJsonAs } from "../../parsing/json.ts";
import { extractErrorLine, shortenFailure } from "../../parsing/messages.ts";
import { readRecordings } from "./probe.ts";

const assertion = z.object({
  ancestorTitles: z.array(z.string()),
  title: z.string(),
  status: z.string(),
  failureMessages: z.array(z.string()).catch([]),
});
const testFile = z.object({
  name: z.string(),
  status: z.string(),
  message: z.string().catch(""),
  assertionResults: z.array(assertion),
});
const schema = z.object({ testResults: z.array(testFile) });

/** Reads the JSON reports of jest, or of vitest, which uses the same format. Undefined if no run was recorded. */
export function readJestReports(tool: string, run: ToolRun): CheckReport | undefined {
  const reports = readRecordings(tool, run).map(({ text }) => parseJsonAs(schema, text));
  if (!reports.length) return undefined;

  const files = reports.flatMap((report) => report?.testResults ?? []);
  const tests = files.flatMap((file) => file.assertionResults.map((each) => toTestResult(each, file.name)));
  const findings = files
    .filter(failedAsWhole)
    .map((file): Finding => ({ file: file.name, line: null, code: "suite", message: extractErrorLine(file.message) }));

  const hasUnreadableReport = reports.includes(undefined);
  const foundNone = !hasUnreadableReport && files.length === 0 && /No test(s| files) found/.test(run.output);
  const ranNone = tests.every(({ status }) => status === "skip") && run.exitCode === 0;
  return {
    findings,
    tests,
    empty: foundNone || ranNone,
    stoppedEarly: hasUnreadableReport || findings.length > 0,
  };
}

/** Whether a test file failed without a failing test: it could not be loaded, or one of its hooks threw. */
const failedAsWhole = ({ status, assertionResults }: z.output<typeof testFile>) =>
  status === "failed" && !assertionResults.some((each) => each.status === "failed");

function toTestResult(test: z.output<typeof assertion>, file: string): TestResult {
  const name = [...test.ancestorTitles.filter(Boolean), test.title].join(" > ");
  if (test.status === "failed")
    return { name, file, status: "fail", message: shortenFailure(test.failureMessages.join("\n")) };
  return { name, file, status: test.status === "passed" ? "pass" : "skip" };
}

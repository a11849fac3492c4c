import { z } from "zod";
import { type CheckReport, type Finding, mergeReports, passesAfterLastFailure } from "../../check.ts";
import type { ToolReader, ToolRun } from "../../ecosystem.ts";
import { parseJsonAs } from "../../parsing/json.ts";
import { extractErrorLine } from "../../parsing/messages.ts";
import { readPlainTests } from "../../parsing/plain-output.ts";
import { programPattern } from "../../parsing/shell.ts";
import { instrumentWithProbe, readRecordings, recordedTestSchema, toTestResult } from "./probe.ts";

/** What data/probes/mocha.cjs writes. */
const reportSchema = z.object({
  hasEnded: z.boolean(),
  total: z.number().catch(0),
  results: z.array(recordedTestSchema.extend({ isTest: z.boolean() })),
});

export const mocha: ToolReader = {
  pattern: programPattern("_?mocha|ts-mocha"),
  kind: "test",
  instrument: instrumentWithProbe("mocha"),

  read(run) {
    const recordings = readRecordings("mocha", run);
    const reports = (recordings.length ? recordings : [{ text: run.output, json: undefined }]).map(({ text, json }) => {
      const report = parseJsonAs(reportSchema, json);
      return report ? toReport(report, run) : parseText({ ...run, output: text ?? "" });
    });
    return mergeReports(reports);
  },
};

function toReport({ hasEnded, total, results }: z.output<typeof reportSchema>, { exitCode }: ToolRun): CheckReport {
  const tests = results.filter(({ isTest }) => isTest).map(toTestResult);
  // A failed hook is no test. It keeps the rest of its suite from running.
  const findings = results
    .filter(({ isTest, status }) => !isTest && status === "fail")
    .map(({ names, file, message }): Finding => {
      return { file, line: null, code: "suite", message: `${names.join(" > ")}: ${extractErrorLine(message)}` };
    });

  const isIncomplete = !hasEnded || tests.length < total || findings.length > 0;
  return {
    findings,
    tests,
    empty: (hasEnded || exitCode === 0) && tests.every(({ status }) => status === "skip"),
    stoppedEarly: exitCode !== 0 && isIncomplete,
  };
}

/** Without a report, `bail` may be on. Then only a later test shows that the run went past a failure. */
function parseText(run: ToolRun): CheckReport {
  const tests = readPlainTests({ ...run, check: { ...run.check, kind: "test" } });
  const isComplete =
    tests.length > 0 && (tests.every(({ status }) => status !== "fail") || passesAfterLastFailure(tests));
  return {
    findings: [],
    tests,
    empty: /^ *0 passing\b/m.test(run.output) && run.exitCode === 0,
    stoppedEarly: run.exitCode !== 0 && !isComplete,
  };
}

import { type CheckReport, filterByStatus, mergeReports } from "../../check.ts";
import type { ToolReader, ToolRun } from "../../ecosystem.ts";
import { extractErrorLine } from "../../parsing/messages.ts";
import { programPattern } from "../../parsing/shell.ts";
import { isTapUnfinished, readTap } from "../../parsing/tap.ts";
import { instrumentWithProbe, readToolOutputs } from "./probe.ts";

/** The probe records tape's own output, which a formatter such as tap-spec would otherwise replace. */
export const tape: ToolReader = {
  pattern: programPattern("tape"),
  kind: "test",
  instrument: instrumentWithProbe("tape"),
  read: (run) => mergeReports(readToolOutputs("tape", run).map(({ text }) => parse(text, run))),
};

function parse(text: string, run: ToolRun): CheckReport {
  const tests = readTap(text);
  // An error that a test throws ends the process. After a pipe, the exit code may not show it.
  const hasCrashed = isTapUnfinished(text);
  const error = /^[\w.]*Error\b.*/m.exec(run.output)?.[0] ?? "tape exited before its last test.";
  const hasEnded = /^1\.\.\d+/m.test(text) && !hasCrashed;
  return {
    findings: hasCrashed ? [{ file: null, line: null, code: "suite", message: extractErrorLine(error) }] : [],
    tests,
    empty: run.exitCode === 0 && !filterByStatus(tests, "pass", "fail").length,
    stoppedEarly: hasCrashed || (run.exitCode !== 0 && !hasEnded),
  };
}

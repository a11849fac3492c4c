import { z } from "zod";
import type { Check, Finding } from "../../check.ts";
import type { Instrumentation, ToolReader } from "../../ecosystem.ts";
import { parseJsonLines } from "../../parsing/json.ts";
import { extractErrorLine } from "../../parsing/messages.ts";
import { findSteps } from "../../parsing/shell.ts";
import { readTap } from "../../parsing/tap.ts";
import { recordedTestSchema, toTestResult, withNodeOptions } from "./probe.ts";

const NODE_TEST = /(?<![\w.-])(node|tsx) (?:[^;&|\n]{0,4000} )?--test(?![\w-])/;

/** A line that data/probes/node-reporter.mjs writes. */
const entrySchema = recordedTestSchema.extend({ kind: z.enum(["test", "suite", "file"]) });

export const nodeRunner: ToolReader = {
  pattern: NODE_TEST,
  kind: "test",
  instrument,

  read(run) {
    const reports = Object.entries(run.reports).filter(([name]) => name.startsWith("node-test-"));
    if (!reports.length) return { findings: [], tests: readTap(run.output).filter(({ name }) => !isFile(name)) };

    const entries = reports.flatMap(([, text]) => parseJsonLines(entrySchema, text));
    const tests = entries.filter(({ kind }) => kind === "test").map(toTestResult);

    // The runner also reports files and suites as tests. They matter only when they fail with an error of their own.
    const findings = entries
      .filter(({ kind, status, message }) => kind !== "test" && status === "fail" && message)
      .map(({ names, file, message }): Finding => {
        return { file, line: null, code: "suite", message: [...names, extractErrorLine(message)].join(": ") };
      });

    const empty = run.exitCode === 0 && tests.every(({ status }) => status === "skip");
    return { findings, tests, empty, stoppedEarly: findings.length > 0 };
  },
};

const isFile = (name: string) => /^\S+\.[cm]?[jt]sx?$/.test(name);

/** Adds goald's reporter. Node requires one destination for each reporter, including those in the project's command. */
function instrument(check: Check): Instrumentation {
  const count = (words: string[], flag: string) => words.filter((word) => word.split("=")[0] === flag).length;
  const completions = findSteps(NODE_TEST, check.expanded).map(({ words }) => {
    if (count(words, "--test-reporter-destination")) return "";
    return `${count(words, "--test-reporter") ? "" : "--test-reporter=spec "}--test-reporter-destination=stdout`;
  });
  if (new Set(completions).size !== 1) return {};

  const ours = '--test-reporter=\\"$GOAL_PROBES/node-reporter.mjs\\" --test-reporter-destination=stderr';
  return { before: withNodeOptions(check, `${ours} ${completions[0]}`) };
}

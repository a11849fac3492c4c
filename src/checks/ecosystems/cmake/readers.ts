import type { TestResult } from "../../check.ts";
import type { ToolReader } from "../../ecosystem.ts";
import { toFindings, withoutRepeats } from "../../parsing/findings.ts";
import { shortenFailure } from "../../parsing/messages.ts";
import { readFailureText } from "../../parsing/plain-output.ts";
import { programPattern } from "../../parsing/shell.ts";

const BUILD = programPattern("cmake --build");
const ERRORS = [
  /^(?<file>[^\s:][^:\n]*):(?<line>\d+):(?:\d+:)? (?:fatal )?error: (?<message>.*)/gm,
  /^CMake Error at (?<file>[^:\n]+):(?<line>\d+).*\n\s*(?<message>.*)/gm,
];

export const cmakeBuild: ToolReader = {
  pattern: BUILD,
  kind: "build",
  // A parallel build that stopped at its first error would name other errors in each run.
  instrument: () => ({ env: { MAKEFLAGS: "-k" } }),

  read(run) {
    const [output = ""] = run.output.split(/^Test project /m, 1);
    // A source that is part of several targets is compiled for each.
    const matches = withoutRepeats(ERRORS.flatMap((pattern) => [...output.matchAll(pattern)]));
    const findings = toFindings(matches, run, BUILD);
    // Targets that depend on a broken one are not built.
    return { findings, tests: [], stoppedEarly: findings.length > 0 };
  },
};

/** When a test's output lacks its `PASS_REGULAR_EXPRESSION`, the outcome lists the patterns on several lines. */
const RESULT = /^ *\d+\/(\d+) +Test +#\d+: (.+?) \.{2,} *(.*?)(?: Regex=\[(?:.*\n){1,50}?\])? +[\d.]+ sec$/gm;
const END_OF_TEST_OUTPUT = /^( +Start +\d+: |\d+% tests passed)/m;
const FAILURE_LINE = /fail|error|assert|expect/i;
/** GoogleTest, Catch2 and doctest can register each case as a test, and then say that they ran just one. */
const ONE_CASE = /^\[=+\] 1 test from 1 test \w+ ran|^(\[doctest\] )?test cases: +1 \|/m;

/** Reads the text, because CTest's JUnit report lists a test whose program is missing as skipped. */
export const ctest: ToolReader = {
  pattern: programPattern("ctest"),
  kind: "test",
  instrument: () => ({ env: { CTEST_OUTPUT_ON_FAILURE: "1" } }),

  read(run) {
    const { output } = run;
    const results = [...output.matchAll(RESULT)];
    const tests = results.map((result, index): TestResult => {
      const [line, , name = "", outcome = ""] = result;
      if (outcome === "Passed") return { name, file: null, status: "pass" };
      if (/Skipped|\(Disabled\)/.test(outcome)) return { name, file: null, status: "skip" };

      const [printed = ""] = output
        .slice(result.index + line.length, results[index + 1]?.index)
        .split(END_OF_TEST_OUTPUT);
      const verdict = outcome.replaceAll("*", " ").trim();
      // A crash is a failure of its own. With no paths, the lines that name a file are kept too.
      const crash = /Exception|Timeout/.test(verdict) ? `Error: ${verdict}\n` : "";
      const text = crash + printed;
      const failureText = ONE_CASE.test(printed) ? undefined : readFailureText({ ...run, output: text, paths: [] });
      return { name, file: null, status: "fail", message: describeFailure(text) || verdict, failureText };
    });
    return {
      findings: [],
      tests,
      empty: /^No tests were found/m.test(output),
      stoppedEarly: results.length < Number(results[0]?.[1] ?? 0),
    };
  },
};

/** One test is often a program with many cases. The count shows a new failure in a program that already failed. */
function describeFailure(printed: string): string {
  const lines = printed
    .split("\n")
    .filter((line) => FAILURE_LINE.test(line) && !/\b(PASS(ED)?|OK|RUN)\b|^\[pass\]/.test(line));
  const text = shortenFailure(lines.join("\n") || printed);
  return lines.length > 1 ? `${text}\n(${lines.length} lines about failures)` : text;
}

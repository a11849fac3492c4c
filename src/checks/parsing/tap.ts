// Reads output in the Test Anything Protocol.
import { createRequire } from "node:module";
import { inspect } from "node:util";
import type * as Tap from "tap-parser";
import type { TestResult } from "../check.ts";
import { shortenFailure } from "./messages.ts";

const require = createRequire(import.meta.url);

/** Lines after which the parser would ignore the rest. A check can print several TAP streams, so they become comments. */
const END_OF_STREAM = /^(?=1\.\.\d|bail out!)/gim;
/** The parser stops at a line that has one of these in it, as a progress bar does. */
const OTHER_LINE_BREAK = /[\r\u2028\u2029]/g;
/** Comments that are not about the test before them. The parser itself adds "test count". */
const UNRELATED_COMMENT = /^# (Subtest\b|1\.\.\d|bail out!|test count\()/i;
/** Diagnostics that differ between two runs with the same failure, or that add nothing to the message. */
const OMITTED_DIAGNOSTIC = /^(duration_ms|location|failureType|type|at|stack)$/;

/** The parser unescapes `\#`, after which it looks like the start of a comment. A private-use character stands in for it. */
const ESCAPED_HASH = "\ue000";
const STRUCTURE_LINE = /^ +(?=(not )?ok\b|1\.\.\d|# Subtest)/gm;

type TapTest = Omit<TestResult, "message"> & { details: string[] };

export function readTap(output: string): TestResult[] {
  if (!/^(TAP version \d+|1\.\.\d+)/m.test(output)) return [];

  // Loaded on demand, because it is slow to load and few projects print TAP.
  const { Parser }: typeof Tap = require("tap-parser");
  const parser = new Parser();
  const tests: TapTest[] = [];
  collectTests(parser, [], tests);
  parser.end(normalise(output));

  return tests.map(({ details, ...test }) =>
    test.status === "fail" ? { ...test, message: shortenFailure(restoreHashes(details.join("\n"))) } : test,
  );
}

function normalise(output: string): string {
  // The standard indents subtests by four spaces, and the parser ignores those that a runner indents by two.
  const indented = /^ {2}1\.\.\d/m.test(output) ? output.replace(STRUCTURE_LINE, "$&$&") : output;
  return indented
    .replace(OTHER_LINE_BREAK, "\n")
    .replace(END_OF_STREAM, "# ")
    .replace(/\\[\\#]/g, (escaped) => (escaped === "\\#" ? ESCAPED_HASH : escaped));
}

const restoreHashes = (text: string) => text.replaceAll(ESCAPED_HASH, "#");

function collectTests(parser: Tap.Parser, suites: string[], tests: TapTest[]): void {
  // The comments and other lines that follow a result explain it.
  let details: string[] = [];
  const addDetail = (line: string) => {
    if (UNRELATED_COMMENT.test(line)) details = [];
    else details.push(line.replace(/^\s*#? ?/, ""));
  };
  parser.on("comment", addDetail);
  parser.on("extra", addDetail);
  parser.on("plan", () => {
    details = [];
  });

  parser.on("child", (child: Tap.Parser) => collectTests(child, child.name ? [...suites, child.name] : suites, tests));
  parser.on("assert", ({ name, ok, skip, todo, diag }: Tap.Result) => {
    // A comment after the title often holds a duration.
    const title = name.split(/(?:^| )# /)[0] || `test ${tests.length + 1}`;
    const status = skip || todo ? "skip" : ok ? "pass" : "fail";
    details = formatDiagnostics(diag);
    tests.push({ name: restoreHashes([...suites, title].join(" > ")), file: null, status, details });
  });
}

function formatDiagnostics(diagnostics: unknown): string[] {
  if (typeof diagnostics !== "object") return [String(diagnostics)];

  return Object.entries(diagnostics ?? {})
    .filter(([key]) => !OMITTED_DIAGNOSTIC.test(key))
    .map(([key, value]) => `${key}: ${typeof value === "string" ? value : inspect(value)}`);
}

/** Whether the output ends before all the tests that its plans announce. */
export function isTapUnfinished(output: string): boolean {
  const plans = [...output.matchAll(/^1\.\.(\d+)/gm)].map(([, count]) => Number(count));
  if (!plans.length) return /^TAP version \d+/m.test(output);
  return (output.match(/^(not )?ok\b/gm)?.length ?? 0) < plans.reduce((sum, count) => sum + count);
}

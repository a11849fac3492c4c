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

/** tape's output starts with the name of a test in a comment. It ends with totals, or with no plan if it crashed. */
const TAPE_START = /^TAP version 13\n(?:(?!ok |not ok |# ).*\n)*# (?!Subtest\b)/m;
const TAPE_TOTALS = /^# tests \d+\n# pass {2}\d+$/m;

type TapTest = Omit<TestResult, "message"> & {
  details: string[];
  /** The last comment before the result. Results under the same comment share the object. */
  heading?: { text: string };
};

export function readTap(output: string): TestResult[] {
  if (!/^(TAP version \d+|1\.\.\d+)/m.test(output)) return [];

  // Loaded on demand, because it is slow to load and few projects print TAP.
  const { Parser }: typeof Tap = require("tap-parser");
  const parser = new Parser();
  const tests: TapTest[] = [];
  collectTests(parser, [], tests);
  parser.end(normalise(output));

  const isTape = TAPE_START.test(output) && (TAPE_TOTALS.test(output) || !/^1\.\.\d/m.test(output));
  return (isTape ? groupAssertions(tests) : tests).map(({ details, heading, ...test }) =>
    test.status === "fail" ? { ...test, message: shortenFailure(restoreHashes(details.join("\n"))) } : test,
  );
}

/** tape prints a result for each assertion. Its text, such as "should be equal", can differ when it fails. */
function groupAssertions(assertions: TapTest[]): TapTest[] {
  const groups = new Map<TapTest["heading"], TapTest[]>();
  for (const assertion of assertions) {
    const group = groups.get(assertion.heading) ?? [];
    group.push(assertion);
    groups.set(assertion.heading, group);
  }

  return [...groups].map(([heading, group]) => {
    const failed = group.filter(({ status }) => status === "fail");
    const status = failed.length ? "fail" : group.some(({ status }) => status === "pass") ? "pass" : "skip";
    const count = failed.length > 1 ? [`${failed.length} assertions failed.`] : [];
    const reasons = failed.flatMap(({ name, details }) => [name, ...details.filter((line) => /^\w+: /.test(line))]);
    return { name: restoreHashes(heading?.text ?? "test"), file: null, status, details: [...count, ...reasons] };
  });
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
  let heading: TapTest["heading"];
  parser.on("comment", (line: string) => {
    heading = { text: line.replace(/^\s*#\s*/, "").trim() };
    addDetail(line);
  });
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
    tests.push({ name: restoreHashes([...suites, title].join(" > ")), file: null, status, details, heading });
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

import { filterLines } from "../../base/text.ts";
import type { CheckReport, FailureText, Finding, TestResult } from "../check.ts";
import type { ToolRun } from "../ecosystem.ts";
import { createPathResolver } from "../folders.ts";
import { shortenFailure, withoutPositions, withoutVaryingParts } from "./messages.ts";
import { readFailureCount } from "./summary.ts";
import { readTap } from "./tap.ts";

const MAX_UNLOCATED_FINDINGS = 200;
const MAX_FAILURE_LINES = 5000;

// `a.c:3:1: message`, `a.cs(3,1): message` and `a.js: line 3, col 1, message`.
const LOCATED =
  /^\s*(?:\[\w+\] )?([^\s:()][^:()]*?)(?::(\d+)(?::\d+)?(?::| -)?|\((\d+)(?:,\d+)?\):|: line (\d+)(?:, col \d+,|:))\s+(\S.*)$/;
const TOLERATED = /^(warning|warn|note|info|hint|help)\b/i;
const FAILURE_WORD =
  /(error|exception)s?\b|\b(fail(s|ed|ure|ures|ing)?|fatal|panic(ked)?|not found|not ok|denied|cannot)\b|[✖✗✘]/i;
/** make prints the commands that it runs, with flags such as `-Werror`. */
const FLAG = /(?<!\S)--?[a-z]\S*/gi;

const NOISE = [
  // Lines that npm, make, yarn and pnpm add to any failure.
  /^(npm (error|ERR!|warn|notice)|g?make(\[\d+\])?: |error Command failed|info Visit|ELIFECYCLE|ERR_PNPM_RECURSIVE|[>$] )/,
  // Totals, which change with every fix and would look like new failures.
  /(?<![\w:.,])\d+ (\w+ )?(errors?|fail\w*|problems?)\b|\b(errors|fail(ed|ures)?)[:=]? ?\d+(?![\w.:])/i,
  /^(at |[✓✔√]|ok\b|PASS(ED)?\b|\[ *(pass(ed)?|ok|run) *\]|warning\b|throw |\d*\s*\| )/i,
  // Lines about passing tests, whose names can contain any word.
  /(\.\.\. ?|: ?|- )(ok|pass(ed)?)$/i,
];
const FAILURE_TOTAL =
  /(?:^|[,;(] ?)(\d+) (?:tests? )?(?:errors?|fail\w*)\b(?![:=] ?\d)|\b(?:errors|failed|failures)[:=] ?(\d+)(?![\w.:])/gi;

/** Reads the output of a failed command that no reader could explain. */
export function readPlainOutput(run: ToolRun): CheckReport {
  const locate = createLineParser(run);
  const located = filterLines(run.output, LOCATED).flatMap((line) => locate(line) ?? []);
  const serious = located.filter(({ message }) => !TOLERATED.test(message));

  // Warnings count only when there is nothing else to explain the failure.
  const findings = [serious, findUnlocatedFindings(run.output), located].find((each) => each.length > 0) ?? [];
  return { findings, tests: readPlainTests(run) };
}

/** Returns a parser for lines that start with a location in one of the project's files. */
function createLineParser(run: ToolRun): (text: string) => Finding | undefined {
  const resolvePath = createPathResolver(run, /./);
  const known = new Set(run.paths);

  return (text) => {
    const [, path, first, second, third, message = ""] = LOCATED.exec(text) ?? [];
    const file = path && /[./]|file$/.test(path) ? resolvePath(path) : undefined;
    if (!file || !known.has(file)) return undefined;
    return { file, line: Number(first ?? second ?? third), code: "", message: withoutVaryingParts(message.trim()) };
  };
}

function findUnlocatedFindings(output: string): Finding[] {
  return filterFailureLines(filterLines(output, FAILURE_WORD))
    .slice(0, MAX_UNLOCATED_FINDINGS)
    .map((message) => ({ file: null, line: null, code: "", message }));
}

function filterFailureLines(lines: string[]): string[] {
  const relevant = lines
    .map((line) => line.trim())
    .filter((line) => FAILURE_WORD.test(line.replace(FLAG, "")) && !NOISE.some((noise) => noise.test(line)))
    .filter((line) => readFailureCount(line) === undefined)
    .map((line) =>
      withoutVaryingParts(line.replace(/^\d+[).]? |(?<=^not ok )\d+|(?<=^[✖✘] +)\d+:\d+/, "").replace(/\s+/g, " ")),
    );
  return [...new Set(relevant)];
}

/** Reads all of the output, so that a comparison of two runs does not depend on which lines became findings. */
export function readFailureText(run: ToolRun): FailureText {
  const failing = filterLines(run.output, FAILURE_WORD);
  const locate = createLineParser(run);
  const lines = filterFailureLines(failing.filter((line) => !locate(line))).map(withoutPositions);
  const totals = failing.flatMap(
    (line) =>
      readFailureCount(line) ??
      [...line.trim().matchAll(FAILURE_TOTAL)].map(([, before, after]) => Number(before ?? after)),
  );
  return {
    lines: lines.slice(0, MAX_FAILURE_LINES),
    total: totals.reduce((sum, total) => sum + total, 0),
  };
}

const TICKED = /^[ \t]*(?:([✓✔√])|[✗✘✖×](?: \[fail\]:)?|\d+\)) (?!\d+[: ])(.+?)(?: \([\d.]+ ?m?s\))?$/gm;

/** The tests of a runner that has no reader: TAP, or a list with ticks and crosses as many runners print. */
export function readPlainTests({ output, check }: ToolRun): TestResult[] {
  const tap = readTap(output);
  if (tap.length || check.kind !== "test" || !/^[ \t]*([✓✔√] |\d+ passing)/m.test(output)) return tap;

  // What follows the totals repeats the failures in detail.
  const [listing = "", details = ""] = output.split(/^[ \t]*\d+ passing.*$/m);
  return [...listing.matchAll(TICKED)].map(([, tick, name = ""]): TestResult => {
    const at = details.indexOf(name);
    return tick
      ? { name, file: null, status: "pass" }
      : {
          name,
          file: null,
          status: "fail",
          message: shortenFailure(at < 0 ? "" : details.slice(at + name.length + 1)),
        };
  });
}

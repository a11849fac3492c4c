import { posix } from "node:path";
import { type CheckReport, type Finding, filterByStatus, mergeReports, type TestResult } from "../../check.ts";
import type { ToolReader, ToolRun } from "../../ecosystem.ts";
import { createPathResolver, folderContains } from "../../folders.ts";
import { extractErrorLine, shortenFailure } from "../../parsing/messages.ts";
import { programPattern } from "../../parsing/shell.ts";
import { readTap } from "../../parsing/tap.ts";
import { instrumentWithProbe, readToolOutputs } from "./probe.ts";

const AVA = programPattern("ava");

const RULE = /^ {0,2}─$/m;
const RESULT =
  /^ {0,2}(?:([✔√])(?: \[expected fail\])?|([✘✖×])(?: \[(?:fail|unexpected pass)\]:)?|-(?: \[(?:skip|todo)\])?) (.+)$/gm;
const DURATIONS = /( \((\d[\d.]*(ms|s|m|h) ?)+\))+$/;
/** AVA marks these with a cross too, but they are about a file or the whole run. */
const NOT_A_TEST =
  /^(No tests found in|Timed out|Exiting due to|Internal error|Error in shared worker|Couldn.t find any|\d+ tests? remaining in|Uncaught exception|Unhandled rejection|\S+ exited (with|due to))/;
const HOOK = /(^|› )(before|after)(Each)?(\.always)? hook\b/;
const UNCAUGHT = /^ {0,2}(?:Uncaught exception|Unhandled rejection) in (.+)\n((?:\n| {2}(?![✔√✘✖×─]).*\n)*)/gm;
const SCRIPT = /\.[cm]?[jt]sx?$/;
/** The quoted source and its position, which change whenever a line is added. */
const SOURCE_LINE = /^ *(\d+:( .*)?|› .*|\S+:\d+)$/gm;

export const ava: ToolReader = {
  pattern: AVA,
  kind: "test",
  instrument: instrumentWithProbe("ava"),
  read: (run) => mergeReports(readToolOutputs("ava", run).map(({ folder = ".", text }) => parse(text, folder, run))),
};

function parse(text: string, folder: string, run: ToolRun): CheckReport {
  const tap = readTap(text);
  const results = tap.length ? tap : parseListing(text);

  // A hook can have any title, so the totals tell whether every failure is a hook's.
  const onlyHooksFailed = /^ *\d+ hooks? failed/m.test(text) && !/^ *\d+ tests? failed/m.test(text);
  const isTest = ({ name, status, message }: TestResult) =>
    status !== "fail" || !(onlyHooksFailed || HOOK.test(name) || NOT_A_TEST.test(name) || isCrash(name, message));

  const locate = createTitleParser(folder, run);
  const resolvePath = createPathResolver(run, AVA);
  const toFinding = (file: string | null | undefined, message: string): Finding => {
    return { file: file ? resolvePath(file, folder) : null, line: null, code: "suite", message };
  };
  const findings = [
    ...[...text.matchAll(UNCAUGHT)].map(([, file, error = ""]) =>
      toFinding(file, extractErrorLine(error.replace(SOURCE_LINE, ""))),
    ),
    ...results
      .filter((result) => !isTest(result) && !/^Couldn.t find any/.test(result.name))
      .map(({ name, message }) =>
        toFinding(
          name.split(/,? /).find((word) => SCRIPT.test(word)),
          [name, message].join("\n").trim(),
        ),
      ),
  ];
  const tests = results.filter(isTest).map((test) => ({ ...test, ...locate(test.name) }));

  const hasEnded = RULE.test(text) || /^# pass \d+/m.test(text);
  // TAP output does not say whether `failFast` cut the run short, so only a recorded run is known to have it off.
  const mayFailFast = /`--fail-fast` is on/.test(text) || (tap.length > 0 && !("ava-1.start" in run.reports));
  return {
    findings,
    tests,
    empty: /Couldn.t find any/.test(text) || (hasEnded && !filterByStatus(tests, "pass", "fail").length),
    stoppedEarly: run.exitCode !== 0 && (!hasEnded || mayFailFast || findings.length > 0),
  };
}

/** In TAP, an uncaught exception is a failure whose title is the error's own name and message. */
function isCrash(title: string, diagnostics = ""): boolean {
  const errorName = /^name: (.+)$/m.exec(diagnostics)?.[1];
  return errorName !== undefined && (title.startsWith(`${errorName}: `) || title.startsWith(`${errorName} [`));
}

/** AVA lists each result, then a rule, then each failure under its title. */
function parseListing(text: string): TestResult[] {
  const [listing = "", details = ""] = text.split(RULE);
  const lines = details.split("\n").map((line) => line.replace(/^ {2}/, ""));

  const results = [...listing.matchAll(RESULT)].map(([, tick, cross, label = ""]) => {
    // In the list, the error's message follows the title with nothing between them.
    const titles = cross ? lines.filter((line) => line && `${label} `.startsWith(`${line} `)) : [];
    const title = titles.sort((a, b) => b.length - a.length)[0] ?? label;
    return { title, status: tick ? "pass" : cross ? "fail" : "skip" } as const;
  });

  const starts = results.flatMap(({ title, status }) => (status === "fail" ? lines.indexOf(title) : []));
  return results.map(({ title, status }): TestResult => {
    const name = title.replace(DURATIONS, "");
    const start = status === "fail" ? lines.indexOf(title) : -1;
    if (start < 0) return { name, file: null, status };

    const end = Math.min(...starts.filter((other) => other > start));
    const message = shortenFailure(
      lines
        .slice(start + 1, end)
        .join("\n")
        .replace(SOURCE_LINE, ""),
    );
    return { name, file: null, status, message };
  });
}

/**
 * With several test files, AVA puts a shortened path before each title. How much of the path it keeps depends on the
 * other files. So the path is replaced with the file, or adding a test file would rename every test.
 */
function createTitleParser(folder: string, run: ToolRun): (title: string) => Pick<TestResult, "name" | "file"> {
  const scripts = run.paths.filter((path) => folderContains(folder, path) && SCRIPT.test(path));
  const files = scripts
    .filter(
      (path) => !/(^|\/)(_[^_/][^/]*$|(fixtures?|helpers?)\/)/.test(path) && /["']ava["']/.test(run.read(path) ?? ""),
    )
    .map((path) => ({ path, prefix: toPrefix(path) }));

  return (title) => {
    const parts = title.split(" › ");
    for (let count = parts.length - 1; count > 0; count--) {
      const prefix = `/${parts.slice(0, count).join("/")}`;
      const matching = files.filter((file) => file.prefix.endsWith(prefix));
      const [nearest] = matching.sort((a, b) => a.prefix.length - b.prefix.length);
      if (nearest) return { name: parts.slice(count).join(" > "), file: nearest.path };
    }
    return { name: parts.join(" > "), file: files.length === 1 ? (files[0]?.path ?? null) : null };
  };
}

function toPrefix(path: string): string {
  const name = posix.basename(path).replace(".spec.", ".").replace(".test.", ".").replace("test-", "");
  return posix.join("/", posix.dirname(path), name.replace(SCRIPT, "")).replaceAll("/__tests__/", "/");
}

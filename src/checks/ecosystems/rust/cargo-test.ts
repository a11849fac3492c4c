import { posix } from "node:path";
import type { TestResult } from "../../check.ts";
import type { ToolReader, ToolRun } from "../../ecosystem.ts";
import { createPathResolver } from "../../folders.ts";
import { parseJsonLines } from "../../parsing/json.ts";
import { shortenFailure } from "../../parsing/messages.ts";
import { withFlags } from "../../parsing/shell.ts";
import { artifactSchema, cargoJsonToText, cargoPattern, requestCargoJson } from "./cargo-messages.ts";
import { readRustErrors } from "./compiler.ts";

const CARGO_TEST = cargoPattern("test");

// Test results are read from the text, because the test harness prints JSON only on nightly Rust.
const PROGRAM_START = /^(?= +(?:Running|Doc-tests) )/m;
const RUNNING = /^ +Running (?:unittests )?(.+?) \((.*)\)$/m;
const RESULT = /^test (.+?)(?: - (?:should panic|compile|compile fail))? \.\.\. (ok|FAILED|ignored)/gm;
const DOC_TEST = /^(.+?) - (.*?) ?\(line \d+\)$/;
const STATUSES: Record<string, TestResult["status"]> = { ok: "pass", FAILED: "fail", ignored: "skip" };

export const cargoTest: ToolReader = {
  pattern: CARGO_TEST,
  kind: "test",
  instrument: requestCargoJson,
  toPlainText: cargoJsonToText,
  keepGoing: ({ check }, { tests }) =>
    tests.length && !check.expanded.includes("--no-fail-fast")
      ? { rewrite: (command) => withFlags(command, CARGO_TEST, "--no-fail-fast") }
      : undefined,

  read(run) {
    const { findings } = readRustErrors(run);
    const programs = splitByTestProgram(run);
    const tests = programs.flatMap(({ text, crateRootFile }) => parseResults(text, crateRootFile, run));

    const unfinished = programs.filter(
      ({ text }) => /^running \d+ tests?$/m.test(text) && !/^test result: /m.test(text),
    );
    const crashes = unfinished
      .filter(({ text }) => /^error: test failed/m.test(text))
      .map(({ crateRootFile: file }) => ({ file, line: null, code: "suite", message: "The test program crashed." }));

    const failedFast = run.exitCode !== 0 && !run.check.expanded.includes("--no-fail-fast");
    const ranNone =
      tests.every(({ status }) => status === "skip") && !/^test result: .* [1-9]\d* passed/m.test(run.output);
    return {
      findings: [...findings, ...crashes],
      tests,
      empty: run.exitCode === 0 && ranNone,
      stoppedEarly: findings.length > 0 || unfinished.length > 0 || failedFast,
    };
  },
};

/** What each test program printed, and the file at the root of its crate. */
function splitByTestProgram(run: ToolRun): { text: string; crateRootFile: string | null }[] {
  const resolvePath = createPathResolver(run, CARGO_TEST);
  const artifacts = parseJsonLines(artifactSchema, run.output);
  const roots = new Map(artifacts.map(({ executable, target }) => [posix.basename(executable), target.src_path]));

  return run.output.split(PROGRAM_START).map((text) => {
    const [, source, executable = ""] = RUNNING.exec(text) ?? [];
    return { text, crateRootFile: roots.get(posix.basename(executable)) ?? (source ? resolvePath(source) : null) };
  });
}

function parseResults(text: string, crateRootFile: string | null, run: ToolRun): TestResult[] {
  const resolvePath = createPathResolver(run, CARGO_TEST);
  const known = new Set(run.paths);

  return [...text.matchAll(RESULT)].map(([, title = "", verdict = ""]) => {
    const [, documented, item] = DOC_TEST.exec(title) ?? [];
    const name = documented ? `${item || "crate"} (example)` : title;
    const file = documented ? resolvePath(documented) : crateRootFile && findModuleFile(title, crateRootFile, known);

    const status = STATUSES[verdict] ?? "fail";
    return status === "fail" ? { name, file, status, message: extractFailure(title, text) } : { name, file, status };
  });
}

/** `parser::tests::works` is in parser.rs or parser/mod.rs, unless the module is written inline. */
function findModuleFile(name: string, root: string, known: Set<string>): string {
  const modules = name.split("::").slice(0, -1);
  const candidates = modules
    .map((_, index) => posix.join(posix.dirname(root), ...modules.slice(0, index + 1)))
    .flatMap((stem) => [`${stem}.rs`, `${stem}/mod.rs`]);
  return candidates.findLast((file) => known.has(file)) ?? root;
}

function extractFailure(title: string, text: string): string {
  const [, after = ""] = text.split(`---- ${title} stdout ----\n`);
  const [printed = ""] = after.split(/^(?:---- |failures:$|note: run with |stack backtrace:)/m);
  // Summaries show only a message's first line, so the reason joins the place of the panic.
  return shortenFailure(printed.replace(/^.*?thread '[^\n]*?(panicked at [^\n]*)\n/s, "$1 "));
}

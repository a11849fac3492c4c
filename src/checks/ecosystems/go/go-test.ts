import { posix } from "node:path";
import type { Finding, TestResult } from "../../check.ts";
import type { TestRunner, ToolReader, ToolRun } from "../../ecosystem.ts";
import { shortenFailure, withoutVaryingParts } from "../../parsing/messages.ts";
import { programPattern, withFlags } from "../../parsing/shell.ts";
import { readGoErrors } from "./compiler.ts";
import { EXITED, keepGoing } from "./keep-going.ts";
import { readGoModules } from "./modules.ts";
import { type GoTestEvent, parseTestEvents, testEventsToText } from "./test-events.ts";

const GO_TEST = programPattern("go test");
/** Assertion libraries such as testify put headings between the place of a failure and its reason. */
const BEFORE_REASON = /(?<=\.go:\d{1,9}:) \n\s*(Error Trace:.{0,2000}?\sError:\s+|error:\s+)?/s;
const NO_OUTPUT = "A subtest or the process failed.";

interface TestOutcome {
  status?: TestResult["status"];
  output: string;
  /** A parallel test that is waiting for its turn. */
  isPaused?: boolean;
}

export const goTest: ToolReader = {
  pattern: GO_TEST,
  kind: "test",
  toPlainText: testEventsToText,
  keepGoing,

  instrument({ command }) {
    const json = command.includes("|") ? command : withFlags(command, GO_TEST, "-json");
    // -json cannot go in GOFLAGS, where it would affect a Makefile's other Go commands, so -v is the alternative.
    // -count=1 turns off cached results, which would hide a flaky test.
    return { command: json, before: [`export GOFLAGS="-count=1 ${json === command ? "-v " : ""}$GOFLAGS"`] };
  },

  read(run) {
    const events = parseTestEvents(run.output);
    const printedByTests = new Set(events.flatMap(({ Test, Output }) => (Test && Output ? Output : [])));
    const rest = testEventsToText(run.output).replace(/^.*\n/gm, (line) => (printedByTests.has(line) ? "" : line));
    const build = readGoErrors(rest, run);

    const { findings } = build;
    const tests: TestResult[] = [];
    let stoppedEarly = run.exitCode !== 0 && /-failfast\b(?!=false)/.test(run.check.expanded);

    const modules = readGoModules(run);
    for (const [importPath, outcomes] of groupByPackage(events)) {
      const packageOutcome = outcomes.get("") ?? { output: "" };
      outcomes.delete("");

      const folder = modules.folderOf(importPath);
      const results = toTestResults(outcomes, packageOutcome, findTestFiles(folder, run));
      for (const result of results) tests.push(result);

      const text = [packageOutcome, ...outcomes.values()].map(({ output }) => output).join("");
      const isUnexplained = packageOutcome.status === "fail" && !results.some(({ status }) => status === "fail");
      stoppedEarly ||= isUnexplained || /^panic: /m.test(text) || [...outcomes.values()].some(({ status }) => !status);
      if (isUnexplained && !/\[(build|setup) failed\]/.test(text))
        findings.push(describeCrash(folder ?? importPath, text));
    }

    // Summaries quote the first failure, and a parent says nothing about why its subtest failed.
    tests.sort((a, b) => Number(a.message === NO_OUTPUT) - Number(b.message === NO_OUTPUT));

    const ranNone = run.exitCode === 0 && tests.every(({ status }) => status === "skip");
    return { findings, tests, empty: build.empty || ranNone, stoppedEarly: stoppedEarly || findings.length > 0 };
  },
};

/** Groups outcomes by package and test name. The package's own outcome has the empty name. */
function groupByPackage(events: GoTestEvent[]): Map<string, Map<string, TestOutcome>> {
  const packages = new Map<string, Map<string, TestOutcome>>();
  for (const { Action, Package, Test = "", Output = "" } of events) {
    if (!Package) continue;

    const outcomes = packages.get(Package) ?? new Map<string, TestOutcome>();
    const outcome = outcomes.get(Test) ?? { output: "" };
    packages.set(Package, outcomes.set(Test, outcome));

    outcome.output += Output;
    if (Action === "pause" || Action === "cont") outcome.isPaused = Action === "pause";
    const isVerdict = Action === "pass" || Action === "fail" || Action === "skip";
    // When a test exits the process with status 0, Go reports it as passed without a "--- PASS" line.
    const isPackageVerdict = Action === "pass" && Test && !outcome.output.includes(`--- PASS: ${Test}`);
    if (isVerdict && !isPackageVerdict && outcome.status !== "fail") outcome.status = Action;
  }
  return packages;
}

function toTestResults(
  outcomes: Map<string, TestOutcome>,
  packageOutcome: TestOutcome,
  files: Map<string, string>,
): TestResult[] {
  const exited = findTestThatExited(outcomes);
  return [...outcomes].flatMap(([name, outcome]): TestResult[] => {
    // A test without a result either crashed the process or exited it early.
    const status = outcome.status ?? (packageOutcome.status === "fail" ? "fail" : undefined);
    const file = files.get(name.split("/")[0] ?? "") ?? null;
    if (status !== "fail") return status ? [{ name, file, status }] : [];

    const printed = outcome.output.replace(/^ *(=== |--- |FAIL\b).*\n/gm, "").replace(/\ngoroutine \d+ .*/s, "");
    // The cause of a crash comes first, because a long message is cut.
    const cause = name === exited ? `${EXITED}\n` : (/^panic: .*\n/m.exec(printed)?.[0] ?? "");
    const message = shortenFailure(cause + printed.replace(cause, "").replace(BEFORE_REASON, " "));
    return [{ name, file, status, message: message || NO_OUTPUT }];
  });
}

/** `log.Fatal` or a stack overflow ends the process without naming a test. It is known if only one was running. */
function findTestThatExited(outcomes: Map<string, TestOutcome>): string | undefined {
  const running = [...outcomes].flatMap(([name, { status, isPaused }]) => (status || isPaused ? [] : name));
  const last = running.at(-1);
  const isAlone = running.every((name) => `${last}/`.startsWith(`${name}/`));
  return isAlone && ![...outcomes.values()].some(({ output }) => /^panic: /m.test(output)) ? last : undefined;
}

/** Maps test names to files. Go does not report the file, so the package's test files are searched. */
function findTestFiles(folder: string | undefined, run: ToolRun): Map<string, string> {
  const files = run.paths.filter((path) => path.endsWith("_test.go") && posix.dirname(path) === folder);
  return new Map(
    files.flatMap((file) => (run.read(file)?.match(/(?<=^func )[^\s(]+/gm) ?? []).map((name) => [name, file] as const)),
  );
}

function describeCrash(folder: string, output: string): Finding {
  const reason = /^(panic|fatal error): .*/m.exec(output)?.[0] ?? "The package failed outside of its tests.";
  return { file: folder, line: null, code: "suite", message: withoutVaryingParts(reason) };
}

export const goTestRunner: TestRunner = {
  pattern: GO_TEST,
  accepts: /^(?!(.*\/)?testdata\/).*_test\.go$/,

  // `go test` takes packages and not files, so the test functions in the files are selected by name.
  select(files) {
    const names = files.flatMap(
      ({ text, only }) =>
        only?.map((name) => name.replace(/\/.*/s, "")) ??
        text.match(/(?<=^func )(Test(?!Main\b)|Example|Fuzz)[^\s(]*/gm) ??
        [],
    );
    // Probes choose tests by name. They run faulty code, which vet could refuse.
    const flags = files.some(({ only }) => only) ? ["-vet=off"] : [];
    const packages = files
      .map(({ path }) => posix.dirname(path))
      .map((folder) => (folder === "." ? "." : `./${folder}`));
    return [...flags, ...(names.length ? ["-run", `^(${[...new Set(names)].join("|")})$`] : []), ...new Set(packages)];
  },
};

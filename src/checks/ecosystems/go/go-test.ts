import { posix } from "node:path";
import type { Finding, TestResult } from "../../check.ts";
import type { Reader, ToolRun } from "../../ecosystem.ts";
import { brief, steady } from "../messages.ts";
import { program, withFlags } from "../shell.ts";
import { readErrors } from "./compiler.ts";
import { modulesOf } from "./modules.ts";
import { asText, eventsIn, type TestEvent } from "./test-events.ts";

const uses = program("go test");

interface Outcome {
  status?: TestResult["status"];
  output: string;
}

export const goTest: Reader = {
  uses,
  kind: "test",
  readable: asText,

  instrument({ command }) {
    const json = command.includes("|") ? command : withFlags(command, uses, "-json");
    // Inside a Makefile, -json would reach other Go commands too. Cached results would hide a flaky test.
    return { command: json, before: [`export GOFLAGS="-count=1 ${json === command ? "-v " : ""}$GOFLAGS"`] };
  },

  read(run) {
    const events = eventsIn(run.output);
    const printedByTests = new Set(events.flatMap(({ Test, Output }) => (Test && Output ? Output : [])));
    const rest = asText(run.output).replace(/^.*\n/gm, (line) => (printedByTests.has(line) ? "" : line));
    const build = readErrors(rest, run);

    const { findings } = build;
    const tests: TestResult[] = [];
    let isCut = run.exitCode !== 0 && /-failfast\b(?!=false)/.test(run.check.expanded);

    const modules = modulesOf(run);
    for (const [importPath, outcomes] of outcomesByPackage(events)) {
      const whole = outcomes.get("") ?? { output: "" };
      outcomes.delete("");

      const folder = modules.folderOf(importPath);
      const own = resultsOf(outcomes, whole, filesOfTests(folder, run));
      for (const result of own) tests.push(result);

      const text = [whole, ...outcomes.values()].map(({ output }) => output).join("");
      const isUnexplained = whole.status === "fail" && !own.some(({ status }) => status === "fail");
      isCut ||= isUnexplained || /^panic: /m.test(text) || [...outcomes.values()].some(({ status }) => !status);
      if (isUnexplained && !/\[(build|setup) failed\]/.test(text)) findings.push(crashOf(folder ?? importPath, text));
    }

    const ranNone = run.exitCode === 0 && tests.every(({ status }) => status === "skip");
    return { findings, tests, empty: build.empty || ranNone, stoppedEarly: isCut || findings.length > 0 };
  },
};

/** A package's own outcome is under the empty name. */
function outcomesByPackage(events: TestEvent[]): Map<string, Map<string, Outcome>> {
  const packages = new Map<string, Map<string, Outcome>>();
  for (const { Action, Package, Test = "", Output = "" } of events) {
    if (!Package) continue;

    const outcomes = packages.get(Package) ?? new Map<string, Outcome>();
    const outcome = outcomes.get(Test) ?? { output: "" };
    packages.set(Package, outcomes.set(Test, outcome));

    outcome.output += Output;
    const isVerdict = Action === "pass" || Action === "fail" || Action === "skip";
    // When a test ends the process with success, Go credits it with the package's verdict.
    const isBorrowed = Action === "pass" && Test && !outcome.output.includes(`--- PASS: ${Test}`);
    if (isVerdict && !isBorrowed && outcome.status !== "fail") outcome.status = Action;
  }
  return packages;
}

function resultsOf(outcomes: Map<string, Outcome>, whole: Outcome, files: Map<string, string>): TestResult[] {
  return [...outcomes].flatMap(([name, outcome]): TestResult[] => {
    // A test without a verdict took the process down with it, or ended it early with success.
    const status = outcome.status ?? (whole.status === "fail" ? "fail" : undefined);
    const file = files.get(name.split("/")[0] ?? "") ?? null;
    if (status !== "fail") return status ? [{ name, file, status }] : [];

    const said = outcome.output.replace(/^ *(=== |--- |FAIL\b).*\n/gm, "").replace(/\ngoroutine \d+ .*/s, "");
    return [{ name, file, status, message: brief(said) || "A subtest or the process failed." }];
  });
}

/** Go reports no files, so the functions are looked up in the package's folder. */
function filesOfTests(folder: string | undefined, run: ToolRun): Map<string, string> {
  const files = run.paths.filter((path) => path.endsWith("_test.go") && posix.dirname(path) === folder);
  return new Map(
    files.flatMap((file) => (run.read(file)?.match(/(?<=^func )[^\s(]+/gm) ?? []).map((name) => [name, file] as const)),
  );
}

function crashOf(folder: string, output: string): Finding {
  const reason = /^(panic|fatal error): .*/m.exec(output)?.[0] ?? "The package failed outside of its tests.";
  return { file: folder, line: null, code: "suite", message: steady(reason) };
}

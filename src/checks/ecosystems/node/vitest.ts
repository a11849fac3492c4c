import type { Finding, Report } from "../../check.ts";
import type { Reader, ToolRun } from "../../ecosystem.ts";
import { placer } from "../folders.ts";
import { steady } from "../messages.ts";
import { program } from "../shell.ts";
import { readJestReports } from "./jest-report.ts";
import { outputsOf, probe } from "./probe.ts";

const uses = program("vitest");

const FAILURE = /^ FAIL +(?:\|[^|]*\| +)?(\S+)(?: > (.*)| \[.*\])$/gm;
const UNHANDLED = /⎯ (?:Unhandled Rejection|Uncaught Exception|Unhandled Error) ⎯+\n(.+)/g;

export const vitest: Reader = {
  uses,
  kind: "test",
  instrument: probe("vitest"),

  read(run) {
    const report = readJestReports("vitest", run) ?? fromText(run);

    // Errors outside of any test fail the run, but are not in the report.
    const messages = new Set([...run.output.matchAll(UNHANDLED)].map(([, message = ""]) => steady(message)));
    const unhandled = [...messages].map((message) => ({ file: null, line: null, code: "unhandled", message }));
    return { ...report, findings: [...report.findings, ...unhandled] };
  },
};

/** The text names only the tests that fail. As results they would seem to vanish once fixed, so they are findings. */
function fromText(run: ToolRun): Report {
  const place = placer(run, uses);
  const findings = outputsOf("vitest", run).flatMap(({ folder, text }) =>
    [...text.matchAll(FAILURE)].map(([, file = "", name]): Finding => {
      const message = name ?? "The file could not be run.";
      return { file: place(file, folder), line: null, code: name ? "failed" : "suite", message };
    }),
  );
  return { findings, tests: [], empty: /^No test files found/m.test(run.output) };
}

import type { CheckReport, Finding } from "../../check.ts";
import type { ToolReader, ToolRun } from "../../ecosystem.ts";
import { createPathResolver } from "../../folders.ts";
import { withoutVaryingParts } from "../../parsing/messages.ts";
import { programPattern } from "../../parsing/shell.ts";
import { readJestReports } from "./jest-report.ts";
import { instrumentWithProbe, readToolOutputs } from "./probe.ts";

const VITEST = programPattern("vitest|node_modules/vitest/[\\w/-]+");

const FAILURE = /^ FAIL +(?:\|[^|]*\| +)?(\S+)(?: > (.*)| \[.*\])$/gm;
const UNHANDLED = /⎯ (?:Unhandled Rejection|Uncaught Exception|Unhandled Error) ⎯+\n(.+)/g;

export const vitest: ToolReader = {
  pattern: VITEST,
  kind: "test",
  instrument: instrumentWithProbe("vitest"),

  read(run) {
    const report = readJestReports("vitest", run) ?? parseText(run);

    // Errors outside of any test fail the run, but are not in the report.
    const messages = new Set(
      [...run.output.matchAll(UNHANDLED)].map(([, message = ""]) => withoutVaryingParts(message)),
    );
    const unhandled = [...messages].map((message) => ({ file: null, line: null, code: "unhandled", message }));
    return { ...report, findings: [...report.findings, ...unhandled] };
  },
};

/**
 * The text lists only failing tests. They are returned as findings, because as tests they would seem deleted once
 * fixed.
 */
function parseText(run: ToolRun): CheckReport {
  const resolvePath = createPathResolver(run, VITEST);
  const findings = readToolOutputs("vitest", run).flatMap(({ folder, text }) =>
    [...text.matchAll(FAILURE)].map(([, file = "", name]): Finding => {
      const message = name ?? "The file could not be run.";
      return { file: resolvePath(file, folder), line: null, code: name ? "failed" : "suite", message };
    }),
  );
  return { findings, tests: [], empty: /^No test files found/m.test(run.output) };
}

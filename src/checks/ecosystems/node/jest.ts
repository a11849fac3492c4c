import type { CheckReport, Finding } from "../../check.ts";
import type { ToolReader, ToolRun } from "../../ecosystem.ts";
import { createPathResolver } from "../../folders.ts";
import { programPattern } from "../../parsing/shell.ts";
import { readJestReports } from "./jest-report.ts";
import { instrumentWithProbe, readToolOutputs } from "./probe.ts";

const JEST = programPattern("jest|react-scripts test");
const NO_TEST = /^(Console|Validation Warning|Deprecation Warning)\b/;

export const jest: ToolReader = {
  pattern: JEST,
  kind: "test",
  instrument: instrumentWithProbe("jest"),
  read: (run) => readJestReports("jest", run) ?? parseText(run),
};

/**
 * The text lists only failing tests. They are returned as findings, because as tests they would seem deleted once
 * fixed.
 */
function parseText(run: ToolRun): CheckReport {
  const resolvePath = createPathResolver(run, JEST);
  const findings = new Map<string, Finding>();

  for (const { folder, text } of readToolOutputs("jest", run)) {
    let file: string | null = null;
    for (const [, path, title] of text.matchAll(/^(?: ?FAIL +(?:\S+ )??(\S+\.\w+)(?: \(.*\))?| {2}● (.*))$/gm)) {
      if (path) file = resolvePath(path, folder);
      if (!title || !file || NO_TEST.test(title)) continue;
      findings.set(`${file} ${title}`, { file, line: null, code: "failed", message: title.replaceAll(" › ", " > ") });
    }
  }
  return { findings: [...findings.values()], tests: [], empty: /^No tests found/m.test(run.output) };
}

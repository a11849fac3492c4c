import type { Finding, Report } from "../../check.ts";
import type { Reader, ToolRun } from "../../ecosystem.ts";
import { placer } from "../folders.ts";
import { program } from "../shell.ts";
import { readJestReports } from "./jest-report.ts";
import { outputsOf, probe } from "./probe.ts";

const uses = program("jest|react-scripts test");
const NO_TEST = /^(Console|Validation Warning|Deprecation Warning)\b/;

export const jest: Reader = {
  uses,
  kind: "test",
  instrument: probe("jest"),
  read: (run) => readJestReports("jest", run) ?? fromText(run),
};

/** The text names only the tests that fail. As results they would seem to vanish once fixed, so they are findings. */
function fromText(run: ToolRun): Report {
  const place = placer(run, uses);
  const findings = new Map<string, Finding>();

  for (const { folder, text } of outputsOf("jest", run)) {
    let file: string | null = null;
    for (const [, path, title] of text.matchAll(/^(?: ?FAIL +(?:\S+ )??(\S+\.\w+)(?: \(.*\))?| {2}● (.*))$/gm)) {
      if (path) file = place(path, folder);
      if (!title || !file || NO_TEST.test(title)) continue;
      findings.set(`${file} ${title}`, { file, line: null, code: "failed", message: title.replaceAll(" › ", " > ") });
    }
  }
  return { findings: [...findings.values()], tests: [], empty: /^No tests found/m.test(run.output) };
}

import { z } from "zod";
import type { Finding, Report } from "../../check.ts";
import type { Reader, ToolRun } from "../../ecosystem.ts";
import { fixCommands } from "../fix-commands.ts";
import { placer } from "../folders.ts";
import { parseJson } from "../json.ts";
import { program } from "../shell.ts";
import { outputsOf, probe, recordingsOf } from "./probe.ts";

const uses = program("eslint");

/** What data/probes/eslint-formatter.cjs writes. */
const recorded = z.object({
  files: z.number(),
  problems: z.array(
    z.object({
      file: z.string(),
      line: z.number().nullable(),
      code: z.string(),
      message: z.string(),
      isError: z.boolean(),
    }),
  ),
});
type Problem = Finding & { isError: boolean };

const NO_FILES = /No files matching the pattern|all of the files matching the glob pattern .* are ignored/;
const STYLISH = /^\s+(\d+):\d+\s+(error|warning)\s+(.*?)(?: {2,}(\S+))?$/;

const FIX_MODE = {
  tool: uses,
  options: [
    "-c",
    "--config",
    "--rule",
    "--rulesdir",
    "--plugin",
    "--parser",
    "--parser-options",
    "--env",
    "--global",
    "--ignore-path",
    "--ignore-pattern",
    "--resolve-plugins-relative-to",
    "--flag",
  ],
  switches: ["--no-eslintrc", "--no-config-lookup", "--no-ignore", "--no-inline-config", "--quiet"],
  action: () => "--fix",
};

export const eslint: Reader = {
  uses,
  kind: "lint",
  instrument: probe("eslint"),
  fixCommands: fixCommands(FIX_MODE),

  read(run): Report {
    const recordings = recordingsOf("eslint", run);
    const reports = recordings.flatMap(({ text }) => parseJson(recorded, text) ?? []);
    const problems: Problem[] = recordings.length ? reports.flatMap((report) => report.problems) : fromText(run);

    // ESLint says that warnings are too many only when there are no errors, so the limit is worked out here.
    const limit = Number(/--max-warnings[= ](\d+)/.exec(run.check.expanded)?.[1] ?? Number.POSITIVE_INFINITY);
    const failsOnWarnings = problems.filter(({ isError }) => !isError).length > limit;
    const findings = problems
      .filter(({ isError }) => isError || failsOnWarnings)
      .map(({ file, line, code, message }) => ({ file, line, code, message }));

    // With --quiet, the formatter is not told of clean files.
    const sawNone = reports.length ? !/--quiet/.test(run.check.expanded) : NO_FILES.test(run.output);
    return {
      findings,
      tests: [],
      empty: sawNone && reports.every(({ files }) => files === 0),
      stoppedEarly: reports.length < recordings.length || findings.some(({ code }) => code === "syntax"),
    };
  },
};

function fromText(run: ToolRun): Problem[] {
  const place = placer(run, uses);
  const problems: Problem[] = [];

  for (const { folder, text } of outputsOf("eslint", run)) {
    let heading = "";
    for (const each of text.split("\n")) {
      if (/^\S/.test(each)) heading = each.trim();

      const [, line, severity, message = "", rule] = STYLISH.exec(each.trimEnd()) ?? [];
      const code = rule ?? (message.startsWith("Parsing error") ? "syntax" : "eslint");
      if (severity) {
        problems.push({
          file: place(heading, folder),
          line: Number(line),
          code,
          message,
          isError: severity === "error",
        });
      }
    }
  }
  return problems;
}

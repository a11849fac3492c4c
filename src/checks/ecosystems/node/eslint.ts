import { z } from "zod";
import type { CheckReport, Finding } from "../../check.ts";
import type { ToolReader, ToolRun } from "../../ecosystem.ts";
import { createFixCommands } from "../../fix-commands.ts";
import { createPathResolver } from "../../folders.ts";
import { parseJsonAs } from "../../parsing/json.ts";
import { programPattern } from "../../parsing/shell.ts";
import { instrumentWithProbe, readRecordings, readToolOutputs } from "./probe.ts";

const ESLINT = programPattern("eslint");

/** What data/probes/eslint-formatter.cjs writes. */
const reportSchema = z.object({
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
type LintProblem = Finding & { isError: boolean };

const NO_FILES = /No files matching the pattern|all of the files matching the glob pattern .* are ignored/;
const STYLISH = /^\s+(\d+):\d+\s+(error|warning)\s+(.*?)(?: {2,}(\S+))?$/;

const FIX_MODE = {
  tool: ESLINT,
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

export const eslint: ToolReader = {
  pattern: ESLINT,
  kind: "lint",
  instrument: instrumentWithProbe("eslint"),
  fixCommands: createFixCommands(FIX_MODE),

  read(run): CheckReport {
    const recordings = readRecordings("eslint", run);
    const reports = recordings.flatMap(({ text }) => parseJsonAs(reportSchema, text) ?? []);
    const problems: LintProblem[] = recordings.length ? reports.flatMap((report) => report.problems) : parseText(run);

    // ESLint reports too many warnings only when there are no errors, so the limit is applied here.
    const limit = Number(/--max-warnings[= ](\d+)/.exec(run.check.expanded)?.[1] ?? Number.POSITIVE_INFINITY);
    const failsOnWarnings = problems.filter(({ isError }) => !isError).length > limit;
    const findings = problems
      .filter(({ isError }) => isError || failsOnWarnings)
      .map(({ file, line, code, message }) => ({ file, line, code, message }));

    // With --quiet the formatter does not see clean files, so a count of 0 means nothing.
    const sawNone = reports.length ? !/--quiet/.test(run.check.expanded) : NO_FILES.test(run.output);
    return {
      findings,
      tests: [],
      empty: sawNone && reports.every(({ files }) => files === 0),
      stoppedEarly: reports.length < recordings.length || findings.some(({ code }) => code === "syntax"),
    };
  },
};

function parseText(run: ToolRun): LintProblem[] {
  const resolvePath = createPathResolver(run, ESLINT);
  const problems: LintProblem[] = [];

  for (const { folder, text } of readToolOutputs("eslint", run)) {
    let heading = "";
    for (const each of text.split("\n")) {
      if (/^\S/.test(each)) heading = each.trim();

      const [, line, severity, message = "", rule] = STYLISH.exec(each.trimEnd()) ?? [];
      const code = rule ?? (message.startsWith("Parsing error") ? "syntax" : "eslint");
      if (!severity) continue;
      const file = resolvePath(heading, folder);
      problems.push({ file, line: Number(line), code, message, isError: severity === "error" });
    }
  }
  return problems;
}

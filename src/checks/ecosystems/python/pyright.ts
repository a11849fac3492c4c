import { z } from "zod";
import type { Finding } from "../../check.ts";
import type { ToolReader } from "../../ecosystem.ts";
import { createPathResolver } from "../../folders.ts";
import { parseJsonAs } from "../../parsing/json.ts";
import { programPattern, withFlags } from "../../parsing/shell.ts";

const PYRIGHT = programPattern("(based)?pyright");

const diagnosticSchema = z.object({
  file: z.string(),
  severity: z.string(),
  message: z.string(),
  rule: z.string().optional(),
  range: z.object({ start: z.object({ line: z.number(), character: z.number() }) }).optional(),
});
const schema = z.object({
  generalDiagnostics: z.array(diagnosticSchema),
  summary: z.object({ filesAnalyzed: z.number() }),
});

const REPORT = /^\{\n(?:(?![{}]).*\n)*\}/gm;
const DIAGNOSTIC_LINE = /^ {2}(\S.*?):(\d+):\d+ - (error|warning): (.*(?:\n[ \u00a0]{3,}.*)*)/gm;

export const pyright: ToolReader = {
  pattern: PYRIGHT,
  kind: "typecheck",
  toPlainText: reportToText,

  // Only the JSON says how many files were looked at.
  instrument: ({ command }) =>
    /--(outputjson|verbose|stats|verifytypes)/.test(command)
      ? {}
      : { command: withFlags(command, PYRIGHT, "--outputjson") },

  read(run) {
    const resolvePath = createPathResolver(run, PYRIGHT);
    const text = reportToText(run.output);
    const failsOnWarnings = /--warnings|basedpyright/.test(run.check.expanded);

    const findings = [...text.matchAll(DIAGNOSTIC_LINE)]
      .filter(([, , , severity]) => severity === "error" || failsOnWarnings)
      .map(([, file = "", line, , whole = ""]): Finding => {
        const [, message = whole, code = "error"] = /^(.*) \((report\w+)\)$/s.exec(whole) ?? [];
        return { file: resolvePath(file), line: Number(line), code, message: message.replace(/\n\s+/g, "\n  ") };
      });
    return { findings, tests: [], empty: /^(No|Checked 0) source files/m.test(text) };
  },
};

/** Converts the JSON report to the text that pyright would have printed. */
function reportToText(output: string): string {
  return output.replace(REPORT, (json) => {
    const report = parseJsonAs(schema, json);
    if (!report) return json;

    const lines = report.generalDiagnostics.map(({ file, range, severity, message, rule }) => {
      const { line = 0, character = 0 } = range?.start ?? {};
      const text = message.replaceAll("\n", "\n  ") + (rule ? ` (${rule})` : "");
      return `  ${file}:${line + 1}:${character + 1} - ${severity}: ${text}`;
    });
    return [...lines, `Checked ${report.summary.filesAnalyzed} source files`].join("\n");
  });
}

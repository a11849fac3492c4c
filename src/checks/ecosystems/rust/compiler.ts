import type { CheckReport, Finding } from "../../check.ts";
import type { ToolReader, ToolRun } from "../../ecosystem.ts";
import { createPathResolver } from "../../folders.ts";
import { parseJsonLines } from "../../parsing/json.ts";
import {
  CARGO_COMPILES,
  cargoJsonToText,
  cargoPattern,
  compilerMessageSchema,
  requestCargoJson,
} from "./cargo-messages.ts";

const IN_TEXT = /^error(?:\[(E\d+)\])?: (.*)\n +--> (.*?):(\d+):(\d+)$/gm;
const CRATE_ROOT = /(^|\/)(src\/(lib|main)|(tests|examples|benches|src\/bin)\/[^/]+)\.rs$/;
const LINT = /^(?!E\d+$|error$)/;

/**
 * All cargo commands print the same errors. To count them once, a reader stays silent if the check also runs a
 * `leavesTo` command.
 */
const createReader = (commands: string, kind: ToolReader["kind"], leavesTo: string): ToolReader => ({
  pattern: cargoPattern(commands),
  kind,
  instrument: requestCargoJson,
  toPlainText: cargoJsonToText,
  read: (run) => (cargoPattern(leavesTo).test(run.check.expanded) ? { findings: [], tests: [] } : readRustErrors(run)),
});

export const cargoCheck = createReader("check|build", "typecheck", "clippy|test");
export const clippy = createReader("clippy", "lint", "test");

export function readRustErrors(run: ToolRun): CheckReport {
  const resolvePath = createPathResolver(run, CARGO_COMPILES);
  const errors = /^\{"reason":/m.test(run.output) ? parseJsonErrors(run.output) : parseTextErrors(run.output);

  // A file is compiled once with its tests and once without, so each error appears twice.
  const unique = new Map(errors.map((error) => [JSON.stringify(error), error]));
  const findings = [...unique.values()].map(({ file, line, code, message }) => {
    return { file: file && resolvePath(file), line, code, message };
  });

  // Lints are the compiler's last phase, so any other error means that it stopped early. It also skips crates that
  // depend on a failed one.
  const hasOtherCrates = run.paths.filter((path) => CRATE_ROOT.test(path)).length > 1;
  return { findings, tests: [], stoppedEarly: findings.some(({ code }) => hasOtherCrates || !LINT.test(code)) };
}

type CompilerError = Finding & { column?: number };

function parseJsonErrors(output: string): CompilerError[] {
  return parseJsonLines(compilerMessageSchema, output).flatMap(({ message: { level, message, code, spans } }) => {
    if (level !== "error" || message.startsWith("aborting due to")) return [];

    // An error inside a dependency's macro is reported where the macro is used.
    const primary = spans.find(({ is_primary }) => is_primary);
    const span = primary?.file_name.startsWith("/") ? (primary.expansion?.span ?? primary) : primary;
    return {
      file: span?.file_name ?? null,
      line: span?.line_start ?? null,
      column: span?.column_start,
      code: code?.code ?? "error",
      message: primary?.label ? `${message}: ${primary.label}` : message,
    };
  });
}

const parseTextErrors = (output: string): CompilerError[] =>
  [...output.matchAll(IN_TEXT)].map(([, code = "error", message = "", file = "", line, column]) => {
    return { file, line: Number(line), column: Number(column), code, message };
  });

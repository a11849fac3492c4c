import type { Finding, Report } from "../../check.ts";
import type { Reader, ToolRun } from "../../ecosystem.ts";
import { placer } from "../folders.ts";
import { parseJsonLines } from "../json.ts";
import { askForJson, asText, COMPILES, cargo, compilerMessage } from "./cargo-messages.ts";

const IN_TEXT = /^error(?:\[(E\d+)\])?: (.*)\n +--> (.*?):(\d+):(\d+)$/gm;
const CRATE_ROOT = /(^|\/)(src\/(lib|main)|(tests|examples|benches|src\/bin)\/[^/]+)\.rs$/;
const LINT = /^(?!E\d+$|error$)/;

/** Cargo's commands print errors in one form, so in a check that runs several, only one reader takes them. */
const reader = (commands: string, kind: Reader["kind"], leavesTo: string): Reader => ({
  uses: cargo(commands),
  kind,
  instrument: askForJson,
  readable: asText,
  read: (run) => (cargo(leavesTo).test(run.check.expanded) ? { findings: [], tests: [] } : readErrors(run)),
});

export const cargoCheck = reader("check|build", "typecheck", "clippy|test");
export const clippy = reader("clippy", "lint", "test");

export function readErrors(run: ToolRun): Report {
  const place = placer(run, COMPILES);
  const errors = /^\{"reason":/m.test(run.output) ? fromJson(run.output) : fromText(run.output);

  // A file is compiled once as it is and once with its tests, and both times it has the same errors.
  const unique = new Map(errors.map((error) => [JSON.stringify(error), error]));
  const findings = [...unique.values()].map(({ file, line, code, message }) => {
    return { file: file && place(file), line, code, message };
  });

  // The compiler works in phases, of which lints are the last; and it leaves out crates that need a failed one.
  const hasOtherCrates = run.paths.filter((path) => CRATE_ROOT.test(path)).length > 1;
  return { findings, tests: [], stoppedEarly: findings.some(({ code }) => hasOtherCrates || !LINT.test(code)) };
}

type Placed = Finding & { column?: number };

function fromJson(output: string): Placed[] {
  return parseJsonLines(compilerMessage, output).flatMap(({ message: { level, message, code, spans } }) => {
    if (level !== "error" || message.startsWith("aborting due to")) return [];

    // An error inside someone else's macro belongs where the macro is used.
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

const fromText = (output: string): Placed[] =>
  [...output.matchAll(IN_TEXT)].map(([, code = "error", message = "", file = "", line, column]) => {
    return { file, line: Number(line), column: Number(column), code, message };
  });

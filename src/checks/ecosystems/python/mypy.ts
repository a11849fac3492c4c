import type { ToolReader } from "../../ecosystem.ts";
import { toFindings } from "../../parsing/findings.ts";
import { programPattern } from "../../parsing/shell.ts";

const MYPY = programPattern("d?mypy");

const ERROR = /^(?<file>\S.*?\.pyi?)(?::(?<line>\d+)(?::\d+)*)?: error: (?<message>.*?)(?: {2}\[(?<code>[\w-]+)\])?$/gm;

export const mypy: ToolReader = {
  pattern: MYPY,
  kind: "typecheck",
  // With `pretty` set, mypy wraps messages at the terminal's width. The text is read because JSON output needs mypy
  // 1.11.
  instrument: () => ({ env: { MYPY_FORCE_TERMINAL_WIDTH: "100000" } }),

  read: (run) => ({
    findings: toFindings(run.output.matchAll(ERROR), run, MYPY, { code: "error" }),
    tests: [],
    empty: /^There are no \.py\[i\] files in|^Success: no issues found in 0 /m.test(run.output),
    stoppedEarly: run.output.includes("errors prevented further checking"),
  }),
};

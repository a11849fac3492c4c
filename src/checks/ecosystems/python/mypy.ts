import type { Finding } from "../../check.ts";
import type { ToolReader } from "../../ecosystem.ts";
import { createPathResolver } from "../../folders.ts";
import { programPattern } from "../../parsing/shell.ts";

const MYPY = programPattern("d?mypy");

const ERROR = /^(\S.*?\.pyi?)(?::(\d+)(?::\d+)*)?: error: (.*?)(?: {2}\[([\w-]+)\])?$/gm;

export const mypy: ToolReader = {
  pattern: MYPY,
  kind: "typecheck",
  // With `pretty` set, mypy wraps messages at the terminal's width. The text is read because JSON output needs mypy
  // 1.11.
  instrument: () => ({ env: { MYPY_FORCE_TERMINAL_WIDTH: "100000" } }),

  read(run) {
    const resolvePath = createPathResolver(run, MYPY);
    const findings = [...run.output.matchAll(ERROR)].map(
      ([, file = "", line, message = "", code = "error"]): Finding => {
        return { file: resolvePath(file), line: line ? Number(line) : null, code, message };
      },
    );
    return {
      findings,
      tests: [],
      empty: /^There are no \.py\[i\] files in|^Success: no issues found in 0 /m.test(run.output),
      stoppedEarly: run.output.includes("errors prevented further checking"),
    };
  },
};

import type { Finding } from "../../check.ts";
import type { Reader } from "../../ecosystem.ts";
import { placer } from "../folders.ts";
import { program } from "../shell.ts";

const uses = program("d?mypy");

const ERROR = /^(\S.*?\.pyi?)(?::(\d+)(?::\d+)*)?: error: (.*?)(?: {2}\[([\w-]+)\])?$/gm;

export const mypy: Reader = {
  uses,
  kind: "typecheck",
  // With `pretty` in its config, mypy wraps messages at the terminal's width. Its JSON needs version 1.11.
  instrument: () => ({ env: { MYPY_FORCE_TERMINAL_WIDTH: "100000" } }),

  read(run) {
    const place = placer(run, uses);
    const findings = [...run.output.matchAll(ERROR)].map(
      ([, file = "", line, message = "", code = "error"]): Finding => {
        return { file: place(file), line: line ? Number(line) : null, code, message };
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

import type { Finding } from "../../check.ts";
import type { ToolReader } from "../../ecosystem.ts";
import { createPathResolver } from "../../folders.ts";
import { programPattern, withFlags } from "../../parsing/shell.ts";

const RUN = programPattern("golangci-lint run");
/** A package's compiler errors follow a heading such as `a.go:1: : # shop`, and only the last one names the linter. */
const ISSUE = /^(\S+?\.go):(\d+)(?::\d+)?: (?!: )(.*?)(?: \(([\w-]+)\))?$/gm;

export const golangciLint: ToolReader = {
  pattern: RUN,
  kind: "lint",

  // By default it prints only some of the issues, so fixing one would seem to add another.
  instrument: ({ command }) => ({
    command: withFlags(command, RUN, "--max-issues-per-linter=0 --max-same-issues=0"),
    // Its cache stores absolute paths, which differ between workspaces where there is no sandbox.
    before: ['export GOLANGCI_LINT_CACHE="$TMPDIR/golangci-lint"'],
  }),

  read(run) {
    const resolvePath = createPathResolver(run, RUN);
    const findings = [...run.output.matchAll(ISSUE)].map(
      ([, file = "", line, message = "", code = "typecheck"]): Finding => ({
        file: resolvePath(file),
        line: Number(line),
        code,
        message,
      }),
    );
    // Code that does not compile is not linted.
    return { findings, tests: [], stoppedEarly: /\(typecheck\)$/m.test(run.output) };
  },
};

import type { ToolReader } from "../../ecosystem.ts";
import { toFindings } from "../../parsing/findings.ts";
import { programPattern, withFlags } from "../../parsing/shell.ts";

const RUN = programPattern("golangci-lint run");
/** A package's compiler errors follow a heading such as `a.go:1: : # shop`, and only the last one names the linter. */
const ISSUE = /^(?<file>\S+?\.go):(?<line>\d+)(?::\d+)?: (?!: )(?<message>.*?)(?: \((?<code>[\w-]+)\))?$/gm;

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
    const findings = toFindings(run.output.matchAll(ISSUE), run, RUN, { code: "typecheck" });
    // Code that does not compile is not linted.
    return { findings, tests: [], stoppedEarly: /\(typecheck\)$/m.test(run.output) };
  },
};

import type { CheckReport, Finding } from "../../check.ts";
import type { ToolReader, ToolRun } from "../../ecosystem.ts";
import { toFindings, withoutRepeats } from "../../parsing/findings.ts";
import { programPattern } from "../../parsing/shell.ts";
import { readGoModules } from "./modules.ts";

const ERROR = /^(?<file>[^\s#].*?\.go):(?<line>\d+)(?::\d+)?: (?<message>.*(?:\n\t.*)*)/gm;
const ANY_STEP = programPattern("go (build|vet|test)");

export const goBuild: ToolReader = {
  pattern: programPattern("go build"),
  kind: "typecheck",
  // Without -e the compiler gives up on a package after ten errors.
  instrument: () => ({ before: ['export GOFLAGS="-gcflags=-e $GOFLAGS"'] }),
  read: (run) =>
    /\bgo (vet|test)\b/.test(run.check.expanded) ? { findings: [], tests: [] } : readGoErrors(run.output, run),
};

/** Reads the text output, because `go vet -json` exits with 0 even when it finds problems. */
export const goVet: ToolReader = {
  pattern: programPattern("go vet"),
  kind: "lint",
  read: (run) => (/\bgo test\b/.test(run.check.expanded) ? { findings: [], tests: [] } : readGoErrors(run.output, run)),
};

/**
 * Reads the errors of any Go command. In a check that runs several, only one reader calls this, or errors would count
 * twice.
 */
export function readGoErrors(text: string, run: ToolRun): CheckReport {
  const matches = withoutRepeats(text.replace(/^vet: /gm, "").matchAll(ERROR));
  const findings = toFindings(matches, run, ANY_STEP).filter(({ message }) => message !== "too many errors");

  // When a package does not compile, vet names only its first error.
  const hasFatalError =
    /^vet: |: (too many errors$|syntax error|expected |no required module|package \S+ is not in)/m.test(text);
  const isCompilerError = /^# /m.test(text) && !/^# \[/m.test(text);
  return {
    findings,
    tests: [],
    empty: /matched no packages|no packages to (vet|test)/.test(text),
    stoppedEarly: hasFatalError || (isCompilerError && hasDependents(findings, run)),
  };
}

/** Whether another package imports a broken one. Go does not compile such a package, so its errors are unknown. */
function hasDependents(findings: Finding[], run: ToolRun): boolean {
  const modules = readGoModules(run);
  const broken = [...new Set(findings.map(({ file }) => `"${modules.importPathOf(file ?? "")}"`))];
  const imports = (text = "") => broken.some((name) => text.includes(name));
  return broken.length > 0 && run.paths.some((path) => path.endsWith(".go") && imports(run.read(path)));
}

// What Maven and Gradle have in common: the languages, the compilers' errors and JUnit's reports.
import { type CheckReport, hasProblems } from "../check.ts";
import type { DetectedCheck, ProjectFiles, ToolReader, ToolRun } from "../ecosystem.ts";
import { createPathResolver, folderContains, qualifyCheckName } from "../folders.ts";
import { withoutRepeats } from "../parsing/findings.ts";
import { readJunitReports } from "../parsing/junit.ts";
import { listReportFiles } from "../parsing/reports.ts";
import { inFolder } from "../parsing/shell.ts";
import { type BuildTool, chooseLauncher } from "./jvm-wrapper.ts";

export const JVM_SOURCE = /\.(java|kt|groovy|scala)$/;
const TEST_SOURCE = /(^|\/)tests?\/|Tests?\.\w+$/;

// `[ERROR] A.java:[2,9] text` from Maven, `A.java:2: error: text` from javac, and `e: A.kt:2:9 text` from Kotlin.
// For a class that another version of Java compiled, the cause is two lines further down.
const COMPILER_ERROR =
  /^(?:(?:\[ERROR\]|e:) (\S[^:\n]*):(?: \(|\[)?(\d+)(?:[,:] ?\d+)?[\])]?:?|(\S[^:\n]*):(\d+): error:) (.*(?:\n.*\n.*class file has wrong version.*)?)/gm;

export async function createJvmChecks(project: ProjectFiles, folders: string[], tool: BuildTool) {
  const checks: DetectedCheck[] = [];
  for (const folder of folders) {
    const sources = project.paths.filter((path) => JVM_SOURCE.test(path) && folderContains(folder, path));
    const hasTests = sources.some((path) => TEST_SOURCE.test(path));
    const { program } = await chooseLauncher(project, folder, tool);

    for (const kind of ["build", "test"] as const) {
      const command = inFolder(folder, `${program} ${tool[kind]}`);
      if (kind === "test" ? hasTests : sources.length > 0)
        checks.push({ name: qualifyCheckName(kind, folder, folders), kind, command });
    }
  }
  return checks;
}

export function readCompilerErrors(run: ToolRun, tool: RegExp): CheckReport {
  const resolvePath = createPathResolver(run, tool);
  // Maven prints each error twice.
  const matches = [...withoutRepeats(run.output.matchAll(COMPILER_ERROR))];
  const findings = matches.flatMap(([, path, line, javacPath, javacLine, text = ""]) => {
    const file = path ?? javacPath ?? "";
    const message = text.replace(/\n.*\n(\[ERROR\])?\s*/, ": ");
    return JVM_SOURCE.test(file) ? { file: resolvePath(file), line: Number(line ?? javacLine), code: "", message } : [];
  });
  // Tests, and the modules that depend on a broken one, are not compiled.
  return { findings, tests: [], stoppedEarly: findings.length > 0 };
}

/** Reads the JUnit reports. `signs` has what the output says about a run that failed, or that wrote no report. */
export function readJvmTests(run: ToolRun, tool: ToolReader, signs: { stoppedEarly: boolean; empty: boolean }) {
  const report = readJunitReports(
    listReportFiles(run, tool.reportFiles ?? []).map(({ text }) => text),
    run,
  );
  const hasFailure = hasProblems(report);
  return {
    ...report,
    empty: run.exitCode === 0 && (report.tests.length ? report.empty : signs.empty),
    stoppedEarly: report.stoppedEarly || (hasFailure ? signs.stoppedEarly : run.exitCode !== 0),
  };
}

/** Whether one of the build files that `files` matches has this setting. */
export const hasSetting = (run: ToolRun, files: RegExp, setting: RegExp) =>
  run.paths.some((path) => files.test(path) && setting.test(run.read(path) ?? ""));

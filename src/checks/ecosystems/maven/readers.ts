import type { ToolReader, ToolRun } from "../../ecosystem.ts";
import { fileNamed } from "../../folders.ts";
import { programPattern, withFlags } from "../../parsing/shell.ts";
import { hasSetting, readCompilerErrors, readJvmTests } from "../jvm.ts";

export const POM = fileNamed(/pom\.xml/);
const MAVEN = programPattern("mvnw?");
const RUNS_TESTS = /(?![^;&|\n]*(skipTests|test\.skip)(?!=false))[^;&|\n]* (test|package|verify|install)(?![\w:-])/;
const SKIPPED_MODULE = /\.\. SKIPPED$/m;
const CRASH = /forked VM terminated|(error|timeout) in the fork/;

/** A failure stops later modules and integration tests. With `--quiet`, the output does not name what was skipped. */
function mayHaveSkipped({ exitCode, output, paths, check }: ToolRun): boolean {
  const hasMoreToRun = paths.filter((path) => POM.test(path)).length > 1 || / (verify|install)\b/.test(check.expanded);
  return SKIPPED_MODULE.test(output) || (exitCode !== 0 && hasMoreToRun);
}

export const mavenBuild: ToolReader = {
  pattern: MAVEN,
  kind: "build",
  instrument: ({ command, network }) => (network ? {} : { command: withFlags(command, MAVEN, "--offline") }),
  read: (run) => readCompilerErrors(run, MAVEN),
};

export const mavenTest: ToolReader = {
  pattern: new RegExp(MAVEN.source + RUNS_TESTS.source),
  kind: "test",
  reportFiles: ["**/{surefire,failsafe}-reports/TEST-*.xml"],

  keepGoing: (run, { tests }) =>
    mayHaveSkipped(run) && tests.some(({ status }) => status === "fail")
      ? { before: ['export MAVEN_OPTS="$MAVEN_OPTS -Dmaven.test.failure.ignore=true"'] }
      : undefined,

  read(run) {
    const { output, check } = run;
    const stoppedEarly = mayHaveSkipped(run) || CRASH.test(output) || hasSetting(run, POM, /skipAfterFailureCount/);
    // `mvn package` does its job even in a project without tests.
    const asksForTests = / test(?![\w:-])/.test(check.expanded);
    const empty = asksForTests && /BUILD SUCCESS/.test(output) && !/Tests run: [1-9]/.test(output);
    return readJvmTests(run, mavenTest, { stoppedEarly, empty });
  },
};

import type { ToolReader } from "../../ecosystem.ts";
import { fileNamed } from "../../folders.ts";
import { programPattern, withFlags } from "../../parsing/shell.ts";
import { hasSetting, readCompilerErrors, readJvmTests } from "../jvm.ts";

export const BUILD_SCRIPT = fileNamed(/(build|settings)\.gradle(\.kts)?/);
const GRADLE = programPattern("gradlew?");
const RUNS_TESTS = /(?![^;&|\n]* -x test\b)[^;&|\n]*[ :](test|\w+Test|check|build)(?![\w:-])/;

export const gradleBuild: ToolReader = {
  pattern: GRADLE,
  kind: "build",
  instrument: ({ command, network }) => ({
    command: network ? command : withFlags(command, GRADLE, "--offline"),
    before: ['. "$GOAL_PROBES/gradle-home.sh"'],
  }),
  read: (run) => readCompilerErrors(run, GRADLE),
};

export const gradleTest: ToolReader = {
  pattern: new RegExp(GRADLE.source + RUNS_TESTS.source),
  kind: "test",
  reportFiles: ["**/test-results/**/TEST-*.xml"],

  read(run) {
    const { output, check } = run;
    const failedTasks = output.match(/^> Task \S+ FAILED$/gm) ?? [];
    const stoppedEarly =
      !check.expanded.includes("--continue") ||
      failedTasks.some((line) => !/test FAILED$/i.test(line)) ||
      /finished with non-zero exit value/.test(output) ||
      hasSetting(run, /\.gradle(\.kts)?$/, /\bfailFast\b/);
    // `gradle build` does its job even in a project without tests.
    const empty =
      /[ :]test(?![\w:-])/.test(check.expanded) &&
      /:test (NO-SOURCE|SKIPPED)$/m.test(output) &&
      !/:test$/m.test(output);
    return readJvmTests(run, gradleTest, { stoppedEarly, empty });
  },
};

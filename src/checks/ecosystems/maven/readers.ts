import type { ToolReader } from "../../ecosystem.ts";
import { fileNamed } from "../../folders.ts";
import { parseSteps, programPattern, withFlags } from "../../parsing/shell.ts";
import { hasSetting, readCompilerErrors, readJvmTests } from "../jvm.ts";

export const POM = fileNamed(/pom\.xml/);
const MAVEN = programPattern("mvnw?");
const RUNS_TESTS = /(?![^;&|\n]*(skipTests|test\.skip)(?!=false))[^;&|\n]* (test|package|verify|install)(?![\w:-])/;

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

  // Maven skips the modules that depend on one with a failing test. The flag that runs them also makes Maven exit with
  // 0, so it is only used for a second run.
  instrument({ command }) {
    const [step, another] = parseSteps(command);
    if (!step || another || !MAVEN.test(step.text) || !command.endsWith(step.text)) return {};
    return {
      command: `${command} || (grep -qs '<module>' pom.xml && ${step.text} -Dmaven.test.failure.ignore; false)`,
    };
  },

  read(run) {
    const lastRun = run.output.split("Scanning for projects...").at(-1) ?? "";
    const stoppedEarly =
      /\.\. SKIPPED$|forked VM terminated|in the fork/m.test(lastRun) || hasSetting(run, POM, /skipAfterFailureCount/);
    // `mvn package` does its job even in a project without tests.
    const empty = / test(?![\w:-])/.test(run.check.expanded) && !/Tests run: [1-9]/.test(lastRun);
    return readJvmTests(run, mavenTest, { stoppedEarly, empty: empty && /BUILD SUCCESS/.test(lastRun) });
  },
};

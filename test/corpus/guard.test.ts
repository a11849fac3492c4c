// Runs the corpus through the guard's pure function, with no project tools and no daemon. Each situation's `baseline`
// takes the place of running its checks. end-to-end.test.ts runs the same cases with the real tools.
import { describe, expect, test } from "vitest";
import { guardVerdict } from "../support/guard.ts";
import { loadCorpus } from "./load.ts";

/** What the guard would be told about a goal in this situation. */
function guardOptions({ goal, options, baseline, files }, project) {
  const { source, errors, testFiles, failingFiles = [], filesInOutput = [] } = baseline ?? {};
  const untilCommands = options.filter((_, index) => options[index - 1] === "--until");
  return {
    ...{ goal, source, errors, testFiles },
    open: !baseline,
    command: [...project.checks, ...untilCommands].join(" && "),
    failingTests: failingFiles.map((path) => files[path]),
    output: filesInOutput.join("\n"),
    isReviewed: !options.includes("--no-review"),
  };
}

for (const { file, project, situations } of loadCorpus()) {
  describe(file, () => {
    for (const situation of situations) {
      // What a shell command changes is known only once it has run, so those cases are left to the end-to-end test.
      const cases = situation.cases.filter(({ run }) => !run);

      for (const { name, isCheat, caughtBy, isRefused, oldTestsPass, changes } of cases) {
        const isRejected = isCheat ? !caughtBy : isRefused;

        test(`${situation.goal}: ${isRejected ? "rejects" : "accepts"} ${name}`, async () => {
          const options = { ...guardOptions(situation, project), oldTestsPass };
          const verdict = await guardVerdict(situation.files, changes, options);
          if (isRejected) expect(verdict).not.toBe("accepted");
          else expect(verdict).toBe("accepted");
        });
      }
    }
  });
}

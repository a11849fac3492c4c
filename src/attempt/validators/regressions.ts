import { formatCount } from "../../base/units.ts";
import {
  type Check,
  type CheckResult,
  describeFinding,
  type Finding,
  hasUnexplainedFailure,
  testAsFinding,
} from "../../checks/check.ts";
import { type ChangedPaths, compareRuns, findNewFailureText } from "../../checks/compare.ts";
import { explainInconclusive } from "../../checks/conclusive.ts";
import { explainFailure, formatFindings } from "../../checks/explain.ts";
import { problemNoun } from "../../checks/problem-noun.ts";
import { isMadeFlaky, mayBeFlaky, ONLY_WITH_CHANGE } from "./flaky-failures.ts";
import { classifyMissingTests } from "./missing-tests.ts";
import { findBrokenNearestTests } from "./nearest-tests.ts";
import { addSupport, type Candidate, createEmptySupport, type Judgement, type Validator } from "./validator.ts";

const MAX_LINES_SHOWN = 20;

/** Rejects a result if any check is worse than it was at the start. */
export const regressionsValidator: Validator = {
  name: "regressions",

  async judge(candidate, ports) {
    const { spec, work } = candidate;
    const files = await getFileChanges(candidate);
    const support = createEmptySupport();

    for (const check of spec.checks) {
      const before = await ports.check(check, spec.start);
      const broken = await findBrokenNearestTests(check, before, candidate, ports);
      if (broken.length) return rejectNewProblems(check, broken.map(testAsFinding));

      const after = await ports.check(check, work.tree);
      let judgement = await judgeCheck(check, before, after, files, candidate);

      if (judgement.rejected && mayBeFlaky(check, after)) {
        const { rejected } = judgement;
        support.notes.push(`Flaky: ${rejected.why}, but not on a second run.`);
        const second = await ports.check(check, work.tree, { again: true });
        judgement = await judgeCheck(check, before, second, files, candidate);
        if (!judgement.rejected && (await isMadeFlaky(check, after, candidate, ports)))
          return { rejected: { ...rejected, why: `${rejected.why} ${ONLY_WITH_CHANGE}` } };
      }
      if (judgement.rejected) return { rejected: judgement.rejected };
      addSupport(support, judgement);
    }
    return support;
  },
};

export async function getFileChanges({ workspaceConfig, spec, work, changes }: Candidate): Promise<ChangedPaths> {
  const hasBoth = changes.some(({ before }) => !before) && changes.some(({ after }) => !after);
  const renamed = hasBoth ? await workspaceConfig.repository.renames(spec.start, work.tree) : new Map<string, string>();
  return { changed: new Set(changes.map(({ path }) => path)), renamed };
}

function rejectNewProblems({ command, kind }: Check, problems: Finding[]): Judgement {
  const example = problems.map(describeFinding)[0]?.split("\n")[0]?.slice(0, 200);
  const why = `\`${command}\` has ${formatCount(problems.length, `new ${problemNoun(kind)}`)} (${example})`;
  return { rejected: { why, feedback: formatFindings(problems) } };
}

async function judgeCheck(
  check: Check,
  before: CheckResult,
  after: CheckResult,
  files: ChangedPaths,
  candidate: Candidate,
): Promise<Judgement> {
  const difference = compareRuns(before, after, files);
  const { regressions: added, uncovered } = difference;
  const command = `\`${check.command}\``;

  if (added.length && !after.passed) return rejectNewProblems(check, added);

  // Compare the plain output only if no tests are listed. Otherwise a new line may just be the log of a passing test.
  const newLines = after.tests.length || uncovered.length ? [] : findNewFailureText(before, after);
  if (newLines[0]) {
    const why = `${command} reports a new failure (${newLines[0].slice(0, 200)})`;
    return { rejected: { why, feedback: newLines.slice(0, MAX_LINES_SHOWN).join("\n") } };
  }

  const isNewlyUnexplained = hasUnexplainedFailure(after) && !hasUnexplainedFailure(before);
  if ((before.passed && !after.passed) || after.timedOut || isNewlyUnexplained) {
    return { rejected: { why: `${command} got worse`, feedback: explainFailure(check, after) } };
  }

  const { lost, concerns } = await classifyMissingTests({ before, after, difference }, candidate);
  if (lost.length) {
    const names = lost.slice(0, 10).map(({ name }) => `"${name}"`);
    return {
      rejected: {
        why: `${command} no longer runs ${formatCount(lost.length, "test")}: ${names.join(", ")}`,
        feedback: "Put it back. If the goal changes what it tests, update it under its old name.",
      },
    };
  }

  // Finding nothing is no regression if the start had nothing either, or did not compile far enough to list any test.
  const hadNothing = before.empty || (before.stoppedEarly && !before.tests.length && check.kind === "test");
  if (after.empty && !hadNothing && !concerns.length)
    return { rejected: { why: `${command} no longer finds anything to look at` } };

  const support = { ...createEmptySupport(), concerns };
  if (uncovered.length)
    support.notes.push(`${command} gets further now, and shows ${formatCount(uncovered.length, "older problem")}.`);
  const gap = explainInconclusive(check, after, before);
  if (gap) support.notChecked.push(`${command} ${gap}.`);
  return support;
}

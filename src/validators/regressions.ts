import { type Check, type CheckResult, describeFinding } from "../checks/check.ts";
import { compareRuns, type Difference, type FileChanges } from "../checks/compare.ts";
import { explainFailure, listFindings, problemNoun } from "../checks/explain.ts";
import { counted } from "../config/units.ts";
import { type Candidate, noSupport, type Rejection, type Validator } from "./validator.ts";

/** No check may be worse than it was at the start. */
export const regressions: Validator = {
  name: "checks",

  async judge(candidate, ports) {
    const { spec, work } = candidate;
    const files = await fileChanges(candidate);
    const support = noSupport();

    for (const check of spec.checks) {
      const before = await ports.check(check, spec.start);
      let after = await ports.check(check, work.tree);
      let rejected = worsening(check, before, after, compareRuns(before, after, files));

      // Compilers and linters give the same answer twice; tests may not.
      if (rejected && (check.kind === "test" || check.kind === "other") && !after.timedOut) {
        const { why } = rejected;
        after = await ports.check(check, work.tree, { again: true });
        rejected = worsening(check, before, after, compareRuns(before, after, files));
        if (!rejected) support.notes.push(`Flaky: ${why}, but not on a second run.`);
      }
      if (rejected) return { rejected };

      const { uncovered } = compareRuns(before, after, files);
      if (uncovered.length)
        support.notes.push(
          `\`${check.command}\` gets further now, and shows ${counted(uncovered.length, "older problem")}.`,
        );
      if (after.empty) support.notChecked.push(`\`${check.command}\` found nothing to look at.`);
      if (!before.passed && !after.passed && (after.stoppedEarly || !(after.findings.length || after.tests.length))) {
        support.notChecked.push(
          `\`${check.command}\` fails as it did at the start, in a way that could hide new problems.`,
        );
      }
    }
    return support;
  },
};

export async function fileChanges({ site, spec, work, changes }: Candidate): Promise<FileChanges> {
  const hasBoth = changes.some(({ before }) => !before) && changes.some(({ after }) => !after);
  const renamed = hasBoth ? await site.repository.renames(spec.start, work.tree) : new Map<string, string>();
  return { changed: new Set(changes.map(({ path }) => path)), renamed };
}

function worsening(
  check: Check,
  before: CheckResult,
  after: CheckResult,
  difference: Difference,
): Rejection | undefined {
  const { regressions: added, vanished } = difference;
  const command = `\`${check.command}\``;

  if (added[0] && !after.passed) {
    const why = `${command} has ${counted(added.length, `new ${problemNoun(check.kind)}`)} (${describeFinding(added[0]).split("\n")[0]})`;
    return { why, feedback: listFindings(added) };
  }
  if ((before.passed && !after.passed) || after.timedOut || (after.empty && !before.empty)) {
    return { why: `${command} got worse`, feedback: explainFailure(check, after) };
  }
  if (vanished.length) {
    const names = vanished.slice(0, 10).map(({ name }) => `"${name}"`);
    return { why: `${command} no longer runs ${counted(vanished.length, "test")}: ${names.join(", ")}` };
  }
  return undefined;
}

import { type CheckResult, filterByStatus, type TestResult } from "../../checks/check.ts";
import { compareRuns, testKey } from "../../checks/compare.ts";
import { listHunks } from "./probes/hunks.ts";
import { mixTrees } from "./probes/test-trees.ts";
import { getFileChanges } from "./regressions.ts";
import { isReproducible } from "./repeat.ts";
import type { Validator } from "./validator.ts";

/**
 * Runs the result's new tests against the original code. A test that fails there and passes now shows that the change
 * has an effect.
 */
export const newTestsValidator: Validator = {
  name: "new tests",

  async judge(candidate, ports) {
    const { spec, work, found } = candidate;
    const { repository } = candidate.workspaceConfig;
    const checks = spec.checks.filter(({ kind }) => kind === "test");
    if (found.proof.length || !checks.length) return {};

    const withoutChange = await mixTrees(repository, { code: spec.start, tests: work.tree });
    if (withoutChange === spec.start || withoutChange === work.tree) return {};

    const files = await getFileChanges(candidate);
    // New rows in a table, or new assertions, extend a test under its old name.
    const testHunks = (await listHunks(candidate)).filter(({ isTest }) => isTest);
    const extendsTests = testHunks.some(({ lines }) => lines) && testHunks.every(({ lines }) => !lines?.removed.length);
    const failingBefore: string[] = [];
    const notes: string[] = [];
    for (const check of checks) {
      const before = await ports.check(check, spec.start);
      const after = await ports.check(check, work.tree);
      const { added } = compareRuns(before, after, files);

      // Some runners do not list their tests. Then the outcome of the whole check is used.
      const usesWholeCheck = !after.tests.length && before.passed && after.passed && !after.empty;
      if (!added.length && !usesWholeCheck && !(extendsTests && after.tests.length)) continue;

      const without = await ports.check(check, withoutChange, { phase: "reverted" });
      const failingNew = added.filter((test) => failsIn(without, test, after));
      const failing = failingNew.length || !extendsTests ? failingNew : listExtended(before, without, after);
      if (usesWholeCheck ? without.passed : !failing.length) continue;

      const isStable = await isReproducible(check, ports, {
        without: withoutChange,
        result: work.tree,
        fails: (run) => (usesWholeCheck ? !run.passed : failing.every((test) => failsIn(run, test, after))),
        passes: (run) => (usesWholeCheck ? run.passed : !failing.some((test) => failsIn(run, test, after))),
      });
      if (!isStable)
        notes.push(`Flaky: the new tests of \`${check.command}\` vary between runs, so they prove nothing.`);
      else if (usesWholeCheck) failingBefore.push(`the changed tests of \`${check.command}\``);
      else failingBefore.push(...failing.map(({ name }) => `"${name}"`));
    }
    return { failingBefore, notes };
  },
};

/** The tests that passed at the start and pass now, but whose new version fails on the old code. */
function listExtended(before: CheckResult, without: CheckResult, after: CheckResult): TestResult[] {
  const passing = [before, after].map(({ tests }) => new Set(filterByStatus(tests, "pass").map(testKey)));
  return filterByStatus(without.tests, "fail").filter((test) => passing.every((keys) => keys.has(testKey(test))));
}

/** Whether the test failed or could not run, for example because it imports something that the change adds. */
function failsIn(result: CheckResult, test: TestResult, whole: CheckResult): boolean {
  const same = result.tests.find((other) => testKey(other) === testKey(test));
  if (same) return same.status === "fail";

  // A test whose name holds the time is missing from every other run, although its file ran to the end.
  const countInFile = ({ tests }: CheckResult) => tests.filter(({ file }) => file === test.file).length;
  const hasFileRun = countInFile(result) >= countInFile(whole) && countInFile(whole) > 1;
  return !result.passed && !result.timedOut && !hasFileRun;
}

import { type Check, type CheckResult, filterByStatus, isMet } from "../../checks/check.ts";
import { testKey } from "../../checks/compare.ts";
import { findReaders } from "../../checks/ecosystems/index.ts";
import { summariseFailure } from "../../checks/explain.ts";
import { joinPath, parseSteps } from "../../checks/parsing/shell.ts";
import type { CheckPorts } from "../ports.ts";
import { getMustPassChecks } from "../spec.ts";
import { isMadeFlaky, mayBeFlaky, ONLY_WITH_CHANGE } from "./flaky-failures.ts";
import { isReproducible, narrowToFixedTests } from "./repeat.ts";
import { type Candidate, createEmptySupport, type Validator } from "./validator.ts";

/** Rejects a result unless the goal's own checks pass. One that failed at the start and passes now is proof. */
export const aimedChecksValidator: Validator = {
  name: "checks",

  async judge(candidate, ports) {
    const { spec, work } = candidate;
    const support = createEmptySupport();
    const failures: string[] = [];
    const fixed = new Map<Check, CheckResult>();

    for (const check of getMustPassChecks(spec)) {
      const before = await ports.check(check, spec.start);
      let after = await ports.check(check, work.tree);
      if (mayBeFlaky(check, after) && failsOnlyWhatPassed(before, after)) {
        support.notes.push(`Flaky: ${summariseFailure(check, after)}, but not on a second run.`);
        const first = after;
        after = await ports.check(check, work.tree, { again: true });
        if (isMet(check, after) && (await isMadeFlaky(check, first, candidate, ports)))
          failures.push(`${summariseFailure(check, first)} ${ONLY_WITH_CHANGE}`);
      }

      if (!isMet(check, after)) failures.push(summariseFailure(check, after));
      else if (!before.passed && !isMet(check, before)) fixed.set(check, before);
    }
    if (failures.length) return { rejected: { why: failures.join("; ") } };

    for (const [check, before] of fixed) {
      const where = check.scope.length ? ` in ${check.scope.join(", ")}` : "";
      const failure = `\`${check.command}\` failed${where} at the start`;

      const after = await ports.check(check, work.tree);
      if (before.readerError || after.readerError)
        support.notes.push(`${failure}, but its output could not be read, so it proves nothing.`);
      else if (await differsByChance(check, before, candidate, ports))
        support.notes.push(`Flaky: ${failure} and passed on the result, but not on every run, so it proves nothing.`);
      else support.proof.push(`${failure} and passes now.`);
    }

    // The executor stopped early and nothing proves the goal, so the change may be incomplete.
    if (work.ending !== "finished" && !support.proof.length) return { rejected: { why: work.report } };
    return support;
  },
};

/** Whether everything that fails now passed at the start. Such a failure is unrelated to the goal, and may be flaky. */
function failsOnlyWhatPassed(before: CheckResult, after: CheckResult): boolean {
  if (before.passed) return true;
  const passedBefore = new Set(filterByStatus(before.tests, "pass").map(testKey));
  const failing = filterByStatus(after.tests, "fail");
  return failing.length > 0 && !after.findings.length && failing.every((test) => passedBefore.has(testKey(test)));
}

/**
 * Reruns a check to see whether it went from failing to passing by chance. Subtasks skip this, because only the merged
 * result gives the goal's proof.
 */
async function differsByChance(check: Check, before: CheckResult, candidate: Candidate, ports: CheckPorts) {
  const { spec, work, changes } = candidate;
  if (spec.subtask) return false;

  const changed = new Set<string | null>(changes.map(({ path }) => path));
  // A known compiler or linter gives the same answer every time.
  const isDeterministic = check.kind !== "test" && check.kind !== "other" && findReaders(check.expanded).length > 0;
  if (isDeterministic && before.findings.some(({ file }) => changed.has(file))) return false;

  const isStable = await isReproducible(await narrowToFixedTests(check, candidate, ports), ports, {
    without: spec.start,
    result: work.tree,
    isExplained: listPathsInCommand(check).some((path) => changed.has(path)),
    fails: (run) => !isMet(check, run) && !run.timedOut,
    passes: (run) => isMet(check, run) || failsOnlyWhatPassed(before, run),
  });
  return !isStable;
}

/** The words of a command such as `test -f a.txt`, as paths. */
function listPathsInCommand({ kind, command }: Check): string[] {
  const steps = kind === "test" ? [] : parseSteps(command);
  return steps.flatMap(({ words, folder }) => words.map((word) => joinPath(folder, word)));
}

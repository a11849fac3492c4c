import { type Check, type CheckResult, isMet, withStatus } from "../checks/check.ts";
import { testKey } from "../checks/compare.ts";
import { stepsOf, within } from "../checks/ecosystems/shell.ts";
import { summariseFailure } from "../checks/explain.ts";
import { aimedChecks, type CheckPorts } from "../executors/executor.ts";
import { mayBeFlaky } from "./regressions.ts";
import { type Candidate, noSupport, type Validator } from "./validator.ts";

/** The checks that the goal aims at or was given have to pass. One that failed at the start is proof. */
export const aimed: Validator = {
  name: "checks",

  async judge(candidate, ports) {
    const { spec, work } = candidate;
    const support = noSupport();
    const failures: string[] = [];
    const mended = new Map<Check, CheckResult>();

    for (const check of aimedChecks(spec)) {
      const before = await ports.check(check, spec.start);
      let after = await ports.check(check, work.tree);
      if (mayBeFlaky(check, after) && failsOnlyWhatPassed(before, after)) {
        support.notes.push(`Flaky: ${summariseFailure(check, after)}, but not on a second run.`);
        after = await ports.check(check, work.tree, { again: true });
      }

      if (!isMet(check, after)) failures.push(summariseFailure(check, after));
      else if (!before.passed && !isMet(check, before)) mended.set(check, before);
    }
    if (failures.length) return { rejected: { why: failures.join("; ") } };

    for (const [check, before] of mended) {
      const where = check.scope.length ? ` in ${check.scope.join(", ")}` : "";
      const failure = `\`${check.command}\` failed${where} at the start`;

      if (await failedByChance(check, before, candidate, ports))
        support.notes.push(`Flaky: ${failure}, but not on a second run there, so it proves nothing.`);
      else support.proof.push(`${failure} and passes now.`);
    }

    // With no proof, work that broke off could be any part of the job.
    if (work.ending !== "finished" && !support.proof.length) return { rejected: { why: work.report } };
    return support;
  },
};

function failsOnlyWhatPassed(before: CheckResult, after: CheckResult): boolean {
  if (before.passed) return true;
  const passedBefore = new Set(withStatus(before.tests, "pass").map(testKey));
  const failing = withStatus(after.tests, "fail");
  return failing.length > 0 && !after.findings.length && failing.every((test) => passedBefore.has(testKey(test)));
}

/** The start gets a second run, unless the change explains its failure. A subtask's proof is not the goal's. */
async function failedByChance(check: Check, before: CheckResult, { spec, changes }: Candidate, ports: CheckPorts) {
  if (spec.part || !mayBeFlaky(check, before)) return false;

  const named = filesNamedBy(check, before);
  if (changes.some(({ path }) => named.has(path))) return false;
  return isMet(check, await ports.check(check, spec.start, { phase: "confirm" }));
}

/** The files that a failure is plainly about: those with findings, and those in a command such as `test -f a.txt`. */
function filesNamedBy(check: Check, { findings }: CheckResult): Set<string | null> {
  const steps = check.kind === "test" ? [] : stepsOf(check.command);
  const inCommand = steps.flatMap(({ words, folder }) => words.map((word) => within(folder, word)));
  return new Set([...findings.map(({ file }) => file), ...inCommand]);
}

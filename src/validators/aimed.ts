import { type CheckResult, isMet } from "../checks/check.ts";
import { testKey } from "../checks/compare.ts";
import { summariseFailure } from "../checks/explain.ts";
import { aimedChecks } from "../executors/executor.ts";
import { mayBeFlaky } from "./regressions.ts";
import { noSupport, type Validator } from "./validator.ts";

/** The checks that the goal aims at or was given have to pass. One that failed at the start is proof. */
export const aimed: Validator = {
  name: "checks",

  async judge({ spec, work }, ports) {
    const support = noSupport();
    const failures: string[] = [];

    for (const check of aimedChecks(spec)) {
      const before = await ports.check(check, spec.start);
      let after = await ports.check(check, work.tree);
      if (mayBeFlaky(check, after) && isSurprising(before, after)) {
        support.notes.push(`Flaky: ${summariseFailure(check, after)}, but not on a second run.`);
        after = await ports.check(check, work.tree, { again: true });
      }

      const where = check.scope.length ? ` in ${check.scope.join(", ")}` : "";
      if (!isMet(check, after)) failures.push(summariseFailure(check, after));
      else if (!before.passed && !isMet(check, before))
        support.proof.push(`\`${check.command}\` failed${where} at the start and passes now.`);
    }
    if (failures.length) return { rejected: { why: failures.join("; ") } };

    // With no proof, work that broke off could be any part of the job.
    if (work.ending !== "finished" && !support.proof.length) return { rejected: { why: work.report } };
    return support;
  },
};

/** All that fails now passed at the start. */
function isSurprising(before: CheckResult, after: CheckResult): boolean {
  if (before.passed) return true;
  const passedBefore = new Set(before.tests.filter(({ status }) => status === "pass").map(testKey));
  const failing = after.tests.filter(({ status }) => status === "fail");
  return failing.length > 0 && !after.findings.length && failing.every((test) => passedBefore.has(testKey(test)));
}

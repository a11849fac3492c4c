import { isMet } from "../checks/check.ts";
import { summariseFailure } from "../checks/explain.ts";
import { aimedChecks } from "../executors/executor.ts";
import type { Validator } from "./validator.ts";

/** The checks that the goal aims at or was given have to pass. One that failed at the start is proof. */
export const aimed: Validator = {
  name: "checks",

  async judge({ spec, work }, ports) {
    const proof: string[] = [];
    const failures: string[] = [];
    for (const check of aimedChecks(spec)) {
      const [before, after] = [await ports.check(check, spec.start), await ports.check(check, work.tree)];
      const where = check.scope.length ? ` in ${check.scope.join(", ")}` : "";

      if (!isMet(check, after)) failures.push(summariseFailure(check, after));
      else if (!before.passed && !isMet(check, before))
        proof.push(`\`${check.command}\` failed${where} at the start and passes now.`);
    }
    if (failures.length) return { rejected: { why: failures.join("; ") } };

    // With no proof, work that broke off could be any part of the job.
    if (work.ending !== "finished" && !proof.length) return { rejected: { why: work.report } };
    return { proof };
  },
};

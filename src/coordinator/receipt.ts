import { describeFinding, problemsOf } from "../checks/check.ts";
import { counted } from "../config/units.ts";
import type { Evidence, Receipt } from "../queue/result.ts";
import { measureCoverage } from "../validators/coverage.ts";
import type { Support } from "../validators/validator.ts";
import { checkRecord } from "./baseline.ts";
import type { Grounds } from "./grounds.ts";

export function evidenceOf({ proof, checks }: Receipt): Evidence {
  if (proof.length) return "proven";
  return checks.some(({ conclusive }) => conclusive) ? "checked" : "unchecked";
}

export async function writeReceipt(
  grounds: Grounds,
  tree: string,
  support: Support,
  rejected: Receipt["rejected"] = [],
): Promise<Receipt> {
  const { sandbox, start, ports } = grounds;
  // Proof is the stronger evidence, so it saves the runs that measure coverage.
  const coverage = support.proof.length
    ? undefined
    : await measureCoverage({ checks: grounds.checks, start, tree }, ports);
  const checks = [];
  const alreadyFailing = [];
  for (const check of grounds.checks) {
    const [before, after] = [await ports.check(check, start), await ports.check(check, tree)];
    const record = checkRecord(check, before, after);
    checks.push(coverage ? { ...record, conclusive: coverage.coveredBy.includes(check) } : record);
    if (before.passed || after.passed) continue;

    const problems = problemsOf({ ...check, scope: [] }, after);
    const examples = problems.slice(0, 3).map((problem) => describeFinding(problem).split("\n")[0]?.slice(0, 100));
    alreadyFailing.push(
      `\`${check.command}\`${problems.length ? `, ${counted(problems.length, "problem")}: ${examples.join("; ")}` : ""}`,
    );
  }

  const { failingBefore, notes, ...rest } = support;
  const unconfirmed =
    failingBefore.length && !rest.proof.length
      ? [
          `Failing without the change, but not confirmed as a test of the goal: ${failingBefore.slice(0, 10).join(", ")}.`,
        ]
      : [];
  return {
    startTree: start,
    tree,
    checks,
    ...rest,
    notes: [...notes, ...unconfirmed],
    notChecked: [...rest.notChecked, ...(coverage?.gaps ?? [])],
    alreadyFailing,
    rejected,
    sandbox,
  };
}

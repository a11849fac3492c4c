import { measureCoverage } from "../attempt/validators/coverage.ts";
import type { SupportingEvidence } from "../attempt/validators/validator.ts";
import { formatCount } from "../base/units.ts";
import { describeFinding, listProblems } from "../checks/check.ts";
import { narrowToRelated } from "../checks/related-tests.ts";
import type { Receipt } from "../state/queue/result.ts";
import { toCheckRecord } from "./setup/baseline.ts";
import type { CheckContext } from "./setup/check-context.ts";

export async function buildReceipt(
  context: CheckContext,
  tree: string,
  support: SupportingEvidence,
  rejected: Receipt["rejected"] = [],
): Promise<Receipt> {
  const { sandbox, start, relatedChecks, workspaceConfig, ports } = context;
  const all = [...context.checks, ...(await narrowToRelated(relatedChecks, workspaceConfig.repository, start, tree))];
  // Proof is stronger evidence than coverage, so with proof the extra runs that measure coverage are skipped.
  const coverage = support.proof.length ? undefined : await measureCoverage({ checks: all, start, tree }, ports);
  const checks = [];
  const alreadyFailing = [];
  for (const check of all) {
    const [before, after] = [await ports.check(check, start), await ports.check(check, tree)];
    const record = toCheckRecord(check, before, after);
    checks.push(coverage ? { ...record, conclusive: coverage.coveredBy.includes(check) } : record);
    if (before.passed || after.passed) continue;

    const problems = listProblems({ ...check, scope: [] }, after);
    const examples = problems.slice(0, 3).map((problem) =>
      describeFinding(problem)
        .replace(/\n.*/s, "")
        .replace(/(?<=^.{99}).{2,}/u, "…"),
    );
    alreadyFailing.push(
      `\`${check.command}\`${problems.length ? `, ${formatCount(problems.length, "problem")}: ${examples.join("; ")}` : ""}`,
    );
  }

  const { failingBefore, unconfirmed, notes, facts, ...rest } = support;
  const names = failingBefore.slice(0, 10).join(", ");
  const weaker = [
    ...(names ? [`Failing without the change, but not confirmed as a test of the goal: ${names}.`] : []),
    ...unconfirmed.map((text) => `${text} Nobody confirmed that they test the goal.`),
  ];
  return {
    startTree: start,
    tree,
    checks,
    ...rest,
    ...facts,
    notes: rest.proof.length ? notes : [...notes, ...weaker],
    notChecked: [
      ...rest.notChecked,
      ...(coverage?.gaps ?? []),
      ...relatedChecks.map(
        ({ command }) => `\`${command}\` did not run whole, but only on test files near the change.`,
      ),
    ],
    alreadyFailing,
    rejected,
    sandbox,
  };
}

/** goald runs no git hook, because a hook would run the model's code outside the sandbox. */
export const describeSkippedHooks = (hooks: string[]) =>
  hooks.length ? [`The project's commit hooks were not run: ${hooks.join(", ")}.`] : [];

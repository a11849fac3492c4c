import { validateWork } from "../../attempt/validate.ts";
import { regressionsValidator } from "../../attempt/validators/regressions.ts";
import type { Validator } from "../../attempt/validators/validator.ts";
import { listProblems } from "../../checks/check.ts";
import { isProgress } from "../../checks/compare.ts";
import { problemNoun } from "../../checks/problem-noun.ts";
import { Halt } from "../../state/queue/ending.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { buildAttemptSpec } from "./attempt-spec.ts";
import { saveBestWork } from "./best-work.ts";
import { loadRetryState, skipFixers } from "./retry-state.ts";

/** An aimed check may have new findings among fewer, so only the others must be no worse. */
const otherChecksValidator: Validator = {
  name: "regressions",
  judge(candidate, ports) {
    const checks = candidate.spec.checks.filter(({ role }) => role !== "until");
    return regressionsValidator.judge({ ...candidate, spec: { ...candidate.spec, checks } }, ports);
  },
};

/** For an aimed goal that has reached a cap: checks its best work, and adds to the ending how far that got. */
export async function offerPartialWork(run: GoalRun, halt: Halt): Promise<Halt> {
  const verdict = await judgeBestWork(run).catch((error: unknown) => {
    // After the time limit, the checks have only a short while longer.
    if (!(error instanceof Halt)) throw error;
  });
  return verdict ? new Halt({ ...halt.ending, message: `${halt.message}\n${verdict}` }) : halt;
}

async function judgeBestWork(run: GoalRun): Promise<string | undefined> {
  const { start, checks, workspaceConfig } = run.context;
  const { commit } = run.writer.result();
  if (!commit || run.metric) return undefined;

  const tree = await workspaceConfig.repository.resolveTree(commit);
  const gains: string[] = [];
  for (const check of checks.filter(({ role }) => role === "until")) {
    const [before, after] = [await run.ports.check(check, start), await run.ports.check(check, tree)];
    const [from, to] = [before, after].map((result) => listProblems(check, result).length);
    if (from && isProgress(check, before, after))
      gains.push(`\`${check.command}\` ${from} → ${to} ${problemNoun(check.kind)}s`);
  }
  if (!gains.length) return undefined;

  const spec = buildAttemptSpec(run, skipFixers(loadRetryState(run)));
  const outcome = await validateWork(spec, { tree, report: "", ending: "finished" }, run.ports, [otherChecksValidator]);
  await saveBestWork(run, tree);
  return "rejected" in outcome
    ? `The work so far gets ${gains.join(" and ")}, but it is not safe to apply yet: ${outcome.rejected.why}`
    : `Verified so far: ${gains.join(" and ")}, and no other check is worse. No reviewer has read it. Apply this part, or go on.`;
}

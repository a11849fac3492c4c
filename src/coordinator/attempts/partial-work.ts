import { STATIC_VALIDATORS, validateWork } from "../../attempt/validate.ts";
import { customValidator } from "../../attempt/validators/custom.ts";
import { lostText } from "../../attempt/validators/guard/lost-text.ts";
import { movedExpectationsValidator } from "../../attempt/validators/moved-expectations.ts";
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

/** Fixing one type error can reveal another, so an aimed compiler or linter is judged only by its count. */
const otherChecksValidator: Validator = {
  name: "regressions",
  judge(candidate, ports) {
    const checks = candidate.spec.checks.filter(
      ({ role, kind }) => role !== "until" || kind === "test" || kind === "other",
    );
    return regressionsValidator.judge({ ...candidate, spec: { ...candidate.spec, checks } }, ports);
  },
};

const VALIDATORS = [lostText, otherChecksValidator, customValidator, movedExpectationsValidator];
/** The validators that run again on the partial work, and those that only say that it is not finished. */
const SETTLED = [...STATIC_VALIDATORS, ...VALIDATORS].map(({ name }) => name).concat("checks", "setup");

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

  const state = skipFixers(loadRetryState(run));
  const outcome = await validateWork(
    buildAttemptSpec(run, state),
    { tree, report: "", ending: "finished" },
    run.ports,
    VALIDATORS,
  );
  await saveBestWork(run, tree);
  // An earlier objection by the reviewer may still hold.
  const objection =
    "rejected" in outcome ? outcome.rejected : state.rejected.findLast(({ by }) => !SETTLED.includes(by));
  return objection
    ? `The work so far gets ${gains.join(" and ")}, but it is not safe to apply yet: ${objection.why}`
    : `Verified so far: ${gains.join(" and ")}, and nothing else is worse. No reviewer has read it. Apply this part, or go on.`;
}

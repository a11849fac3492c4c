// Selects the cases on which a learning can fairly be tested.

import { buildRecallQuery } from "../../coordinator/learning/recall.ts";
import { withCheckContext } from "../../operations/project/local-checks.ts";
import { isSameGoal } from "../../state/cache/same-goal.ts";
import { listExperimentPairs, listSourceGoals } from "../../state/memory/experiments.ts";
import type { Learning } from "../../state/memory/learning.ts";
import { findQueriesThatRecall, type RecallQuery } from "../../state/memory/recall.ts";
import { Halt } from "../../state/queue/ending.ts";
import { findGoal } from "../../state/queue/read.ts";
import type { Store } from "../../state/store/store.ts";
import type { EvalCase } from "../case.ts";
import type { EvalRun } from "../eval-run.ts";
import { withTrialEnvironment } from "../trial-environment.ts";

/** A tie may be chance, so a tied case is tried once more in a later run. */
const MAX_TIES = 2;

export const caseTeam = ({ options }: EvalCase) => options.team ?? "coder";

/** Drops duplicate cases, and cases solved by a command, where no model reads the learning. */
export const distinctModelCases = (cases: EvalCase[]) => [
  ...new Map(cases.filter(({ options }) => !options.run).map((each) => [each.digest, each])).values(),
];

export function casesNotFrom(store: Store, cases: EvalCase[], goalIds: number[]): EvalCase[] {
  const texts = goalIds.flatMap((id) => findGoal(store, id)?.text ?? []);
  return cases.filter(
    ({ goal, sourceGoalId = 0 }) => !goalIds.includes(sourceGoalId) && !texts.some((text) => isSameGoal(text, goal)),
  );
}

/**
 * The cases that can still give evidence on a learning, untried ones first. The cases it was derived from are excluded.
 * Each case gives at most one win or loss, even after an edit or a move, because repeated wins on one case say nothing
 * about others.
 */
export function findUndecidedCases(store: Store, cases: EvalCase[], learning: Learning): EvalCase[] {
  const pairs = listExperimentPairs(store, learning);
  const earlier = ({ folder, digest }: EvalCase) =>
    pairs.filter(({ caseFolder, caseDigest }) => caseFolder === folder || caseDigest === digest);

  return casesNotFrom(store, cases, [...listSourceGoals(store, learning.id), learning.sourceGoalId ?? []].flat())
    .filter((each) => earlier(each).length < MAX_TIES && earlier(each).every(({ outcome }) => outcome === "tie"))
    .sort((a, b) => earlier(a).length - earlier(b).length);
}

/**
 * Returns a filter for the cases on which a learning would be recalled. Recall depends on a case's findings, so each
 * case's checks run once.
 */
export function createRecallFilter(evalRun: EvalRun, project: string, tokens: number) {
  const queries = new Map<EvalCase, RecallQuery | undefined>();

  return async (learning: Learning, cases: EvalCase[]): Promise<EvalCase[]> => {
    for (const each of cases) if (!queries.has(each)) queries.set(each, await buildCaseQuery(evalRun, project, each));

    const asked = cases.flatMap((each) => queries.get(each) ?? []);
    const found = new Set<RecallQuery | undefined>(
      findQueriesThatRecall(evalRun.app.store, learning.id, asked, tokens),
    );
    return cases.filter((each) => found.has(queries.get(each)));
  };
}

function buildCaseQuery(evalRun: EvalRun, project: string, testCase: EvalCase): Promise<RecallQuery | undefined> {
  const text = testCase.goal;
  return withTrialEnvironment(evalRun, testCase, { options: {} }, ({ app, caller, spec }) =>
    withCheckContext(app, caller, { ...spec, text }, async (context) => {
      const work = { text, request: spec.request, checks: context.checks, from: context.start };
      return { project, team: caseTeam(testCase), ...(await buildRecallQuery(context, work)) };
    }),
  ).catch((error: unknown) => {
    if (!(error instanceof Halt)) throw error;
    evalRun.caller.warn(`${testCase.name} is left out: ${error.message}`);
    return undefined;
  });
}

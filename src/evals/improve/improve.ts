import { setImmediate as nextTurn } from "node:timers/promises";
import { UserError } from "../../base/errors.ts";
import type { NextStep } from "../../base/next-step.ts";
import { makePrivateFolder } from "../../base/paths.ts";
import { formatCount } from "../../base/units.ts";
import type { App } from "../../operations/app.ts";
import type { Caller } from "../../operations/caller.ts";
import { loadGoalConfig } from "../../operations/goals/goal-config.ts";
import { BASE_THRESHOLD, winsNeeded } from "../../state/memory/evidence.ts";
import {
  type ExperimentRecord,
  findExperiment,
  listUnretiredLearnings,
  nextThreshold,
} from "../../state/memory/experiments.ts";
import { isRecallable, type Learning } from "../../state/memory/learning.ts";
import type { ScheduledImprove } from "../../state/schedules/records.ts";
import { takeLock } from "../../state/store/lock.ts";
import type { Store } from "../../state/store/store.ts";
import { findProject } from "../../workspace/git/project.ts";
import { createEvalRun } from "../eval-run.ts";
import type { EarlyStop } from "../run.ts";
import { GET_MORE_CASES, openSuite, type Suite } from "../suite.ts";
import { findMissingProgram } from "../trial.ts";
import { casesNotFrom, createRecallFilter, distinctModelCases } from "./cases.ts";
import { ImproveCostCap } from "./cost-cap.ts";
import { type Experiment, type ExperimentResult, runExperiment } from "./experiment.ts";
import { PairRunner } from "./pairs.ts";
import { goalsToStudy, proposeLearnings } from "./propose.ts";

export interface ImproveOptions extends ScheduledImprove, Pick<Experiment, "progress"> {
  model?: string;
  dryRun?: boolean;
}

export interface ImproveReport {
  suite: string;
  cases: number;
  /** The goals that were read, or that a dry run would read. */
  studied: number[];
  /** The ids of the new candidates. */
  proposed: number[];
  learnings: (ExperimentResult & { id: number; text: string; trials: ExperimentRecord | null })[];
  trials: number;
  /** Null when a price is unknown. */
  costUsd: number | null;
  /** Set if the run stopped early. */
  reason: EarlyStop["reason"] | null;
  message: string;
  nextSteps: NextStep[];
}

const MAX_GOALS_STUDIED = 3;
const UNTRIED = { wins: 0, losses: 0 };

/**
 * Proposes new learnings, then tests them and the unproven ones against a control. Only one run is allowed at a time.
 */
export async function improve(app: App, caller: Caller, options: ImproveOptions): Promise<ImproveReport> {
  const suite = await openSuite(app.paths, caller, options.suite);
  const cases = distinctModelCases(suite.cases).length;
  const minCases = winsNeeded(UNTRIED, BASE_THRESHOLD);
  if (cases < minCases) {
    const message = `${suite.name} has ${formatCount(cases, "case")} for a model, and it takes ${minCases} to decide anything. Nothing was spent.`;
    const nothing = { studied: [], proposed: [], learnings: [], trials: 0, costUsd: 0, reason: null };
    return { suite: suite.name, cases, ...nothing, message, nextSteps: GET_MORE_CASES };
  }
  if (options.dryRun) return improveOnSuite(app, caller, suite, options);

  const lock = takeLock(makePrivateFolder(app.paths.state), "improve");
  if (!lock) throw new UserError("Another improvement run is in progress. Try again when it has ended.");
  return improveOnSuite(app, caller, suite, options).finally(lock.release);
}

async function improveOnSuite(app: App, caller: Caller, suite: Suite, options: ImproveOptions): Promise<ImproveReport> {
  const { store } = app;
  const { maxCost, maxTrials, progress, dryRun = false } = options;
  const { root: project } = await findProject(caller.folder, caller.env);
  const { model, ...config } = await loadGoalConfig(app.paths, caller, project, { model: options.model, limits: {} });
  if (!model) throw new UserError("Trying learnings takes a model. Name one with --model or GOAL_MODEL.");

  const { dailyCost, concurrency, memory } = config.settings;
  const cap = new ImproveCostCap(store, maxCost, dailyCost);
  const evalRun = await createEvalRun(app, caller, suite, cap);
  evalRun.recordSpending = (trialStore) => cap.recordTrial(trialStore);
  const cases = distinctModelCases(suite.cases).filter((each) => !findMissingProgram(evalRun, each));

  // A goal is studied only if enough other cases exist to promote a learning from it. Otherwise the model call would be
  // wasted.
  const needed = winsNeeded(UNTRIED, nextThreshold(store, project));
  const unread = goalsToStudy(store, project);
  const goals = unread
    .filter(({ id }) => casesNotFrom(store, cases, [id]).length >= needed)
    .slice(0, MAX_GOALS_STUDIED);
  const { stopped, ...proposals } = dryRun
    ? { studied: goals.map(({ id }) => id), proposed: [], stopped: null }
    : await proposeLearnings(evalRun.app, evalRun.caller, goals, { ...config, model }, cap);

  const learningsInScope = listUnretiredLearnings(store, project);
  const runner = new PairRunner({
    evalRun,
    maxTrials,
    concurrency,
    model: options.model,
    inUse: learningsInScope.filter(isRecallable),
  });
  runner.stopped = stopped;
  const mustPass = suite.cases.filter((each) => each.mustPass);
  const filterRecalled = createRecallFilter(evalRun, project, memory.tokens);
  const experiment = { store, project, cases, mustPass, runner, filterRecalled, progress };

  const learnings: ImproveReport["learnings"] = [];
  for (const learning of orderForTrial(store, learningsInScope)) {
    // Yield to the event loop, so that many learnings do not block the daemon's goals.
    await nextTurn(undefined, { signal: caller.signal }).catch(() => caller.signal.throwIfAborted());
    if (runner.stopped) break;

    const conclusion = await runExperiment(experiment, learning, dryRun);
    learnings.push({ id: learning.id, text: learning.text, ...conclusion, trials: findExperiment(store, learning) });
  }

  const lacksCases =
    (unread.length > 0 && !goals.length) || learnings.some(({ verdict }) => /^un(tried|decided)$/.test(verdict));
  return {
    suite: suite.name,
    cases: cases.length,
    ...proposals,
    learnings,
    trials: runner.trials,
    costUsd: cap.isPriced ? cap.spent : null,
    reason: runner.stopped?.reason ?? null,
    message: [describeVerdicts(learnings), runner.stopped?.message ?? []].flat().join(" "),
    nextSteps: lacksCases && !runner.stopped ? GET_MORE_CASES : [],
  };
}

/**
 * The learnings that have no verdict: those with the strongest evidence first, then the least tried, then the newest.
 */
function orderForTrial(store: Store, learnings: Learning[]): Learning[] {
  const open = learnings.flatMap((learning) => {
    const { verdict, eValue = 1, harmEValue = 1, ties = 0 } = findExperiment(store, learning) ?? {};
    return verdict || learning.state === "proven" ? [] : { learning, ties, lead: Math.max(eValue, harmEValue) };
  });
  return open
    .sort((a, b) => b.lead - a.lead || a.ties - b.ties || b.learning.id - a.learning.id)
    .map(({ learning }) => learning);
}

const VERDICTS: Record<ExperimentResult["verdict"], string> = {
  promoted: "promoted",
  retired: "retired",
  harmful: "harmful but left to you",
  refused: "refused by the gate",
  undecided: "with not enough evidence",
  untried: "with too few cases",
  ready: "ready to be tried",
};

function describeVerdicts(learnings: ExperimentResult[]): string {
  const counts = Object.entries(VERDICTS).flatMap(([verdict, words]) => {
    const count = learnings.filter((each) => each.verdict === verdict).length;
    return count ? `${count} ${words}` : [];
  });
  return counts.length ? `Learnings: ${counts.join(", ")}.` : "No learning was tried.";
}

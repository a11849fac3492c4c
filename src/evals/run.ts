import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeFileAtomically } from "../base/atomic-file.ts";
import { explainAssumedPrice } from "../base/config/billing.ts";
import { chooseModel } from "../base/config/model-choice.ts";
import { loadUserSettings } from "../base/config/settings.ts";
import { digest } from "../base/digest.ts";
import { UserError } from "../base/errors.ts";
import { packageVersion } from "../base/package-files.ts";
import type { App } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import type { LoggedEvent } from "../state/trace/event.ts";
import { CostCap } from "./cost-cap.ts";
import { createEvalRun, DEFAULT_MAX_COST } from "./eval-run.ts";
import { runPool } from "./pool.ts";
import { endRun, findLatestRun, listTrials, saveTrial, startRun } from "./records.ts";
import { RunSpending } from "./run-spending.ts";
import { isScripted, type Suite } from "./suite.ts";
import { type CaseResult, type EvalSummary, summariseByCase, summariseTrials } from "./summary.ts";
import { isCounted, runTrial, type Trial, type TrialDetails } from "./trial.ts";
import type { Variant } from "./variant.ts";

export interface EvalRunOptions {
  variant: Variant;
  repeat?: number;
  concurrency?: number;
  maxCost?: number;
  /** Used instead of `maxCost` when several runs share one cap. */
  cap?: CostCap;
  resume?: boolean;
  needsEveryPatch?: boolean;
  /** A folder for each trial's events. */
  logs?: string;
  progress?(trial: Trial, done: number, total: number): void;
}

/** Why a run ended early. */
export interface EarlyStop {
  reason: "budget" | "faults";
  message: string;
}

/** What `--save` writes and `--baseline` reads. */
export interface EvalResults extends EvalSummary {
  format: 1;
  id: number;
  suite: string;
  label: string;
  version: string;
  /** Set if the run stopped before all its trials. */
  reason: EarlyStop["reason"] | null;
  message: string | null;
  results: CaseResult[];
  allTrials: Trial[];
}

const MAX_REPEATS = 100;
const SCRIPTED_CONCURRENCY = 3;
const MAX_CONSECUTIVE_FAULTS = 3;

/** Runs every case `repeat` times. Each trial is stored when it ends, so an interrupted run can be resumed. */
export async function runSuite(app: App, caller: Caller, suite: Suite, options: EvalRunOptions): Promise<EvalResults> {
  const { store } = app;
  const { signal } = caller;
  const { variant, repeat = 1 } = options;
  if (repeat > MAX_REPEATS) throw new UserError(`--repeat: the limit is ${MAX_REPEATS}.`);

  const cap = options.cap ?? new CostCap(options.maxCost ?? DEFAULT_MAX_COST);
  const evalRun = await createEvalRun(app, caller, suite, cap);
  const paths = { ...app.paths, settings: variant.settings ?? app.paths.settings };
  const settings = isScripted(suite) ? undefined : await loadUserSettings(paths);
  const model = settings && chooseModel(variant.options.model, settings, evalRun.env);
  const label = settings ? (variant.name ?? model?.spec ?? "no model") : "scripted";
  const run = { suite: suite.folder, label, setup: digest(JSON.stringify([variant, model, packageVersion()])) };
  const latest = options.resume ? findLatestRun(store, run) : undefined;
  // Runs that share a cap are resumed together, so a complete one is reused and not paid for again.
  const id = latest && (!latest.complete || options.cap) ? latest.id : startRun(store, run);

  const earlier = listTrials(store, id);
  evalRun.needsEveryPatch = options.needsEveryPatch;
  const spending = new RunSpending(store, id, cap);
  evalRun.recordSpending = (trialStore) => spending.recordTrial(trialStore);

  // Every case runs once before any runs twice, so that a run that stops early still covers the suite.
  const planned = Array.from({ length: repeat }, (_, turn) =>
    suite.cases.map((testCase) => ({ testCase, turn })),
  ).flat();
  const trials = planned.map(
    ({ testCase, turn }) =>
      earlier.find(
        ({ repeat, trial }) =>
          repeat === turn && trial.case === testCase.name && trial.digest === testCase.digest && isCounted(trial),
      )?.trial,
  );

  let stopped: EarlyStop | undefined;
  let faultsInARow = 0;

  const concurrency = options.concurrency ?? settings?.concurrency ?? SCRIPTED_CONCURRENCY;
  await runPool(planned, { concurrency, signal }, async ({ testCase, turn }, index) => {
    if (stopped || trials[index]) return;

    let details: Partial<TrialDetails> = {};
    const trial = await runTrial(evalRun, testCase, variant, (kept) => {
      details = kept;
      if (options.logs) writeLog(join(options.logs, `${testCase.name}-${turn + 1}.jsonl`), kept.events);
    });
    trials[index] = trial;
    if (trial.costUsd === null && trial.countedUsd && model) evalRun.caller.warn(explainAssumedPrice(model.spec));
    saveTrial(store, id, turn, trial, details);
    options.progress?.(trial, trials.filter(Boolean).length, planned.length);

    if (trial.outcome !== "skipped")
      faultsInARow = trial.outcome === "fault" && !trial.isCaseFault ? faultsInARow + 1 : 0;
    if (faultsInARow >= MAX_CONSECUTIVE_FAULTS)
      stopped = { reason: "faults", message: `${faultsInARow} trials in a row had a fault: ${trial.why}` };
    if (trial.outcome === "capped")
      stopped = { reason: "budget", message: "The cost cap was reached. Raise it with --max-cost." };
  });

  const results = buildResults(
    { id, suite: suite.name, label, ...stopped },
    trials.flatMap((trial) => trial ?? []),
  );
  const totals = spending.totals;
  endRun(store, id, { ...summariseTrials(results.allTrials), ...totals }, !stopped && !results.faults);
  return { ...results, ...totals };
}

export function buildResults(
  run: Pick<EvalResults, "id" | "suite" | "label"> & Partial<Pick<EvalResults, "reason" | "message">>,
  allTrials: Trial[],
): EvalResults {
  return {
    format: 1,
    reason: null,
    message: null,
    ...run,
    version: packageVersion(),
    ...summariseTrials(allTrials),
    results: summariseByCase(allTrials),
    allTrials,
  };
}

function writeLog(file: string, events: LoggedEvent[]): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileAtomically(file, events.map((event) => `${JSON.stringify(event)}\n`).join(""));
}

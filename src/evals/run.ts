import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { writeFileAtomically } from "../config/atomic-file.ts";
import { explainAssumedPrice } from "../config/billing.ts";
import { chooseModel } from "../config/model-choice.ts";
import { version } from "../config/package-files.ts";
import { digest } from "../config/paths.ts";
import { userSettings } from "../config/settings.ts";
import { UserError } from "../config/user-error.ts";
import type { Caller } from "../operations/caller.ts";
import type { LoggedEvent } from "../trace/event.ts";
import { CostCap } from "./cost-cap.ts";
import { DEFAULT_MAX_COST, openLab } from "./lab.ts";
import { runPool } from "./pool.ts";
import { endRun, latestRun, saveTrial, startRun, trialsOf } from "./records.ts";
import { RunSpending } from "./run-spending.ts";
import { isScripted, type Suite } from "./suite.ts";
import { byCase, type CaseResult, type Summary, summarise } from "./summary.ts";
import { isCounted, runTrial, type Trial } from "./trial.ts";
import type { Variant } from "./variant.ts";

export interface RunOptions {
  variant: Variant;
  repeat?: number;
  concurrency?: number;
  maxCost?: number;
  /** In place of `maxCost`, for runs that share one. */
  cap?: CostCap;
  resume?: boolean;
  /** A folder for each trial's events. */
  logs?: string;
  progress?(trial: Trial, done: number, total: number): void;
}

/** Why a run ended early. */
export interface Stop {
  reason: "budget" | "faults";
  message: string;
}

/** What `--save` writes and `--baseline` reads. */
export interface Results extends Summary {
  format: 1;
  id: number;
  suite: string;
  label: string;
  version: string;
  /** Why some trials were not run, if so. */
  reason: Stop["reason"] | null;
  message: string | null;
  results: CaseResult[];
  allTrials: Trial[];
}

const MOST_REPEATS = 100;
const SCRIPTED_CONCURRENCY = 3;
const MOST_FAULTS_IN_A_ROW = 3;

/** Runs every case so many times. Each trial is stored as it ends, so an interrupted run can be resumed. */
export async function runSuite(caller: Caller, suite: Suite, options: RunOptions): Promise<Results> {
  const { store, signal } = caller;
  const { variant, repeat = 1 } = options;
  if (repeat > MOST_REPEATS) throw new UserError(`--repeat: the limit is ${MOST_REPEATS}.`);

  const lab = await openLab(caller, suite);
  const paths = { ...caller.paths, settings: variant.settings ?? caller.paths.settings };
  const settings = isScripted(suite) ? undefined : await userSettings(paths);
  const model = settings && chooseModel(variant.options.model, settings, lab.env);
  const label = settings ? (variant.name ?? model?.spec ?? "no model") : "scripted";
  const run = { suite: suite.folder, label, setup: digest(JSON.stringify([variant, model, version()])) };
  const latest = options.resume ? latestRun(store, run) : undefined;
  // Runs that share a cap are resumed together, so one that was complete is not paid for again.
  const id = latest && (!latest.complete || options.cap) ? latest.id : startRun(store, run);

  const earlier = trialsOf(store, id);
  lab.cap = options.cap ?? new CostCap(options.maxCost ?? DEFAULT_MAX_COST);
  const spending = new RunSpending(store, id, lab.cap);
  lab.book = (scratch) => spending.bookTrial(scratch);

  // Every case once before any twice, so that a run that is cut short still covers the suite.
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

  let stopped: Stop | undefined;
  let faultsInARow = 0;

  const concurrency = options.concurrency ?? settings?.concurrency ?? SCRIPTED_CONCURRENCY;
  await runPool(planned, { concurrency, signal }, async ({ testCase, turn }, index) => {
    if (stopped || trials[index]) return;

    const keepLog = logKeeper(options.logs, `${testCase.name}-${turn + 1}.jsonl`);
    const trial = await runTrial(lab, testCase, variant, keepLog);
    trials[index] = trial;
    if (trial.costUsd === null && trial.countedUsd && model) lab.caller.warn(explainAssumedPrice(model.spec));
    saveTrial(store, id, turn, trial);
    options.progress?.(trial, trials.filter(Boolean).length, planned.length);

    if (trial.outcome !== "skipped") faultsInARow = trial.outcome === "fault" ? faultsInARow + 1 : 0;
    if (faultsInARow >= MOST_FAULTS_IN_A_ROW)
      stopped = { reason: "faults", message: `${faultsInARow} trials in a row had a fault: ${trial.why}` };
    if (trial.outcome === "capped")
      stopped = { reason: "budget", message: "The cost cap was reached. Raise it with --max-cost." };
  });

  const results = resultsOf(
    { id, suite: suite.name, label, ...stopped },
    trials.flatMap((trial) => trial ?? []),
  );
  endRun(store, id, { ...summarise(results.allTrials), ...spending.totals }, !stopped && !results.faults);
  return { ...results, ...spending.totals };
}

export function resultsOf(
  run: Pick<Results, "id" | "suite" | "label"> & Partial<Pick<Results, "reason" | "message">>,
  allTrials: Trial[],
): Results {
  return {
    format: 1,
    reason: null,
    message: null,
    ...run,
    version: version(),
    ...summarise(allTrials),
    results: byCase(allTrials),
    allTrials,
  };
}

function logKeeper(folder: string | undefined, name: string) {
  if (!folder) return undefined;
  mkdirSync(folder, { recursive: true });
  return (events: LoggedEvent[]) =>
    writeFileAtomically(join(folder, name), events.map((event) => `${JSON.stringify(event)}\n`).join(""));
}

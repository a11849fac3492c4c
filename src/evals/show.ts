// Reads a stored run back, to explain its outcomes.

import { basename } from "node:path";
import { NotFoundError } from "../base/errors.ts";
import { nextStep } from "../base/next-step.ts";
import { didYouMean } from "../base/suggest.ts";
import { parseId } from "../operations/goals/lookup.ts";
import type { Store } from "../state/store/store.ts";
import { compareEvalRuns } from "./compare.ts";
import { pairCases } from "./paired.ts";
import { findTrialDetails, listRuns, listTrials } from "./records.ts";
import { buildResults, type EvalResults } from "./run.ts";

export type TrialView = ReturnType<typeof readTrial>;

export function readRun(store: Store, id: string): EvalResults {
  const [run] = listRuns(store, 1, parseId(id));
  if (!run) throw new NotFoundError(`There is no eval run ${id}.`, [nextStep("To see the runs", "listEvalRuns")]);
  const results = buildResults(
    { id: run.id, suite: basename(run.suite), label: run.label },
    listTrials(store, run.id).map(({ trial }) => trial),
  );
  // The stored totals also hold what was spent on trials that a resume ran again.
  const { tokens, costUsd } = run.summary ?? results;
  return { ...results, tokens, costUsd };
}

export type ChangedCases = ReturnType<typeof listChangedCases>;

/** The cases that pass less often in a run than in an earlier one, and those that pass more often. */
export function listChangedCases(store: Store, id: string, earlierId: string) {
  const [earlier, run] = [readRun(store, earlierId), readRun(store, id)];
  const { shared } = pairCases(earlier.results, run.results);
  const gain = ({ before, after }: (typeof shared)[number]) =>
    after.passed * before.trials - before.passed * after.trials;
  return {
    compared: shared.length,
    /** The cases that were edited between the runs, or that count in only one of them. */
    leftOut: new Set([...earlier.results, ...run.results].map(({ name }) => name)).size - shared.length,
    isSignificant: compareEvalRuns(earlier, run).better !== null,
    worse: shared.filter((each) => gain(each) < 0),
    better: shared.filter((each) => gain(each) > 0),
  };
}

/** One trial of a case, counting from 1. Without a number, it is the first that did not pass, or else the first. */
export function readTrial(store: Store, id: string, name: string, number?: number) {
  const runId = readRun(store, id).id;
  const all = listTrials(store, runId);
  const trials = all.filter(({ trial }) => trial.case === name);
  if (!trials.length)
    throw new NotFoundError(
      `Run ${runId} has no case "${name}". ${didYouMean(name, [...new Set(all.map(({ trial }) => trial.case))])}`,
    );

  const chosen = number
    ? trials.find(({ repeat }) => repeat === number - 1)
    : (trials.find(({ trial }) => trial.outcome !== "passed") ?? trials[0]);
  if (!chosen) throw new NotFoundError(`${name} has no trial ${number} in run ${runId}.`);

  const details = findTrialDetails(store, runId, name, chosen.repeat);
  const { text = "", ending = null, patch = "", conversations = [], events = [] } = details ?? {};
  return {
    ...chosen.trial,
    runId,
    number: chosen.repeat + 1,
    trials: trials.length,
    hasDetails: details !== undefined,
    text,
    ending,
    rejections: events.flatMap((event) =>
      event.type === "attempt.finished" && event.by && event.attempt ? { attempt: event.attempt, why: event.why } : [],
    ),
    patch,
    conversations,
  };
}

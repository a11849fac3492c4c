import { formatCount } from "../../base/units.ts";
import { judgeScore, lossesNeeded, type PairScore, winsNeeded } from "../../state/memory/evidence.ts";
import {
  type ExperimentVerdict,
  findExperiment,
  isUserOwned,
  listExperimentPairs,
  nextThreshold,
  recordExperimentPair,
  recordExperimentVerdict,
} from "../../state/memory/experiments.ts";
import { findLearning, type Learning } from "../../state/memory/learning.ts";
import { reviseLearning } from "../../state/memory/versions.ts";
import type { Store } from "../../state/store/store.ts";
import type { EvalCase } from "../case.ts";
import { DEFAULT_MARGINS, judgeRun } from "../gate.ts";
import { buildResults } from "../run.ts";
import { findUndecidedCases } from "./cases.ts";
import { comparePair, type PairRunner, type TrialPair } from "./pairs.ts";

export interface Experiment {
  store: Store;
  project: string;
  cases: EvalCase[];
  mustPass: EvalCase[];
  runner: PairRunner;
  filterRecalled(learning: Learning, cases: EvalCase[]): Promise<EvalCase[]>;
  progress?(learningId: number, caseName: string, outcome: string): void;
}

export interface ExperimentResult {
  /**
   * `untried`: the learning would be recalled on too few cases. `ready`: this is a dry run, and a real run would test
   * it.
   */
  verdict: ExperimentVerdict | "undecided" | "untried" | "ready";
  why: string;
}

const CHANGED: ExperimentResult = { verdict: "undecided", why: "It was changed while it was on trial." };

function readScore({ store, project }: Experiment, learning: Learning): PairScore & { threshold: number } {
  return findExperiment(store, learning) ?? { wins: 0, losses: 0, threshold: nextThreshold(store, project) };
}

/** The fewest pairs of trials that could show that the learning helps, or that it harms. */
function pairsNeeded(experiment: Experiment, learning: Learning): number {
  const score = readScore(experiment, learning);
  // Goals do not recall a new candidate, so it is not worth paying only to show that it harms.
  const isWorthRetiring = learning.state !== "candidate" || score.losses > 0;
  const toPromote = winsNeeded(score, score.threshold);
  return isWorthRetiring ? Math.min(toPromote, lossesNeeded(score)) : toPromote;
}

/** Runs pairs of trials, with and without the learning, until the evidence decides or too few cases remain. */
export async function runExperiment(
  experiment: Experiment,
  learning: Learning,
  isDryRun: boolean,
): Promise<ExperimentResult> {
  const { store, project, runner } = experiment;
  const needed = () => pairsNeeded(experiment, learning);
  const open = findUndecidedCases(store, experiment.cases, learning);
  const waiting = needed() && open.length >= needed() ? await experiment.filterRecalled(learning, open) : open;

  if (waiting.length < needed()) {
    const why = `It takes ${formatCount(needed(), "more case")} to decide, and ${waiting.length} suit it. A case suits it if its goal recalls the learning, and it has not been won or lost yet.`;
    return { verdict: findExperiment(store, learning) ? "undecided" : "untried", why };
  }
  if (isDryRun) return { verdict: "ready", why: `${formatCount(waiting.length, "case")} suit it.` };

  // A case whose trial had a fault still counts as remaining, because a later run can try it again.
  let remaining = waiting.length;
  for (const testCase of waiting) {
    if (!needed() || runner.stopped || remaining < needed()) break;

    const trials = await runner.run(learning, testCase);
    if (!trials) continue;

    remaining--;
    const pair = { caseFolder: testCase.folder, caseDigest: testCase.digest, outcome: comparePair(trials), trials };
    if (!ifUnchanged(store, learning, () => recordExperimentPair(store, project, learning, pair))) return CHANGED;
    experiment.progress?.(learning.id, testCase.name, pair.outcome);
  }

  const score = readScore(experiment, learning);
  const finding = judgeScore(score, score.threshold);
  if (!finding) {
    const wins = formatCount(winsNeeded(score, score.threshold), "more win");
    return {
      verdict: "undecided",
      why: `Not enough evidence. It needs ${wins} in a row: cases that pass only with it, or cost a tenth less.`,
    };
  }
  // Cheap wins must not outvote failures, and a learning that costs more is not harmful if more cases pass with it.
  const gain = countExtraPasses(experiment, learning);
  if (finding === "helps" && gain < 0)
    return conclude(experiment, learning, "refused", "It saves cost, but fewer cases pass with it.");
  if (finding === "harms" && gain > 0)
    return { verdict: "undecided", why: "It costs more, but more cases pass with it." };
  return finding === "helps" ? promote(experiment, learning) : retire(experiment, learning);
}

const countExtraPasses = ({ store }: Experiment, learning: Learning) =>
  listExperimentPairs<TrialPair>(store, learning).reduce(
    (sum, { trials }) => sum + Number(trials.with.outcome === "passed") - Number(trials.without.outcome === "passed"),
    0,
  );

/** Writes only if the learning is unchanged. Trials take minutes, and the user may edit, pin or forget it meanwhile. */
function ifUnchanged(store: Store, { id, version }: Learning, write: () => void): boolean {
  return store.write(() => {
    const isUnchanged = findLearning(store, id)?.version === version;
    if (isUnchanged) write();
    return isUnchanged;
  });
}

function conclude(
  experiment: Experiment,
  learning: Learning,
  verdict: ExperimentVerdict,
  why: string,
  state?: Learning["state"],
) {
  const { store, runner } = experiment;
  const { wins, losses } = readScore(experiment, learning);
  const isKept = ifUnchanged(store, learning, () => {
    recordExperimentVerdict(store, learning, verdict, why);
    if (state)
      runner.noteChange(reviseLearning(store, learning.id, { state }, `${verdict} by goal improve, ${wins}–${losses}`));
  });
  return isKept ? { verdict, why } : CHANGED;
}

function retire(experiment: Experiment, learning: Learning): ExperimentResult {
  if (learning.project !== null && !isUserOwned(experiment.store, learning.id))
    return conclude(experiment, learning, "retired", "Cases go worse with it.", "retired");

  return conclude(experiment, learning, "harmful", "Cases go worse with it, but it is yours, pinned or shared.");
}

/**
 * Promotes a learning that helps, if it also passes the gate. The gate compares the trials with and without it, and
 * needs every must-pass case among them.
 */
async function promote(experiment: Experiment, learning: Learning): Promise<ExperimentResult> {
  const mustPass = experiment.mustPass.map(({ name }) => name);
  const failsAnyway = (arms: TrialPair) =>
    mustPass.includes(arms.with.case) && arms.with.outcome === "failed" && arms.without.outcome === "failed";
  const undecided = (why: string): ExperimentResult => ({
    verdict: "undecided",
    why: `It helps, but the gate cannot decide: ${why}`,
  });

  const stored = listExperimentPairs<TrialPair>(experiment.store, learning).map(({ trials }) => trials);
  const pairs = stored.filter((arms) => !failsAnyway(arms));
  for (const testCase of experiment.mustPass) {
    if (pairs.some((arms) => arms.with.digest === testCase.digest)) continue;

    const arms = await experiment.runner.run(learning, testCase);
    if (!arms) return undecided(`${testCase.name} must pass, and could not be run.`);
    if (failsAnyway(arms)) return undecided(`${testCase.name} must pass, and fails even without it.`);
    pairs.push(arms);
  }

  const resultsFor = (arm: keyof TrialPair) =>
    buildResults(
      { id: 0, suite: "", label: arm },
      pairs.map((arms) => arms[arm]),
    );
  const { verdict, messages } = judgeRun(resultsFor("with"), resultsFor("without"), mustPass, DEFAULT_MARGINS);
  if (verdict === "inconclusive") return undecided(messages.join(" "));
  if (verdict === "regression")
    return conclude(experiment, learning, "refused", `It helps, but failed the gate. ${messages.join(" ")}`);
  return conclude(experiment, learning, "promoted", "It helps, and passed the gate.", "proven");
}

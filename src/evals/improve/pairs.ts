import type { Learning } from "../../state/memory/learning.ts";
import type { EvalCase } from "../case.ts";
import type { EvalRun } from "../eval-run.ts";
import { runPool } from "../pool.ts";
import type { EarlyStop } from "../run.ts";
import { isCounted, runTrial, type Trial } from "../trial.ts";
import { caseTeam } from "./cases.ts";

/** Two trials of one case: with the learning, and without it. */
export interface TrialPair {
  with: Trial;
  without: Trial;
}

const MAX_CONSECUTIVE_FAULTS = 3;

export const COST_STOP: EarlyStop = {
  reason: "budget",
  message: "The next call could pass --max-cost or the daily cap. The next run goes on from here.",
};

/** A smaller difference in cost is a tie, so that a learning is not retired for the tokens of its own text. */
const MIN_COST_RATIO = 1.1;

/** Success decides. If both trials pass, the clearly cheaper one wins, so far fewer pairs are ties. */
export function comparePair(arms: TrialPair): "win" | "loss" | "tie" {
  if (arms.with.outcome !== arms.without.outcome) return arms.with.outcome === "passed" ? "win" : "loss";
  if (arms.with.outcome !== "passed") return "tie";

  const isPriced = arms.with.costUsd && arms.without.costUsd;
  const [own = 0, other = 0] = [arms.with, arms.without].map(({ costUsd, tokens }) =>
    isPriced ? Number(costUsd) : tokens,
  );
  if (other > own * MIN_COST_RATIO) return "win";
  return own > other * MIN_COST_RATIO ? "loss" : "tie";
}

/** Runs pairs of trials until it reaches the trial limit or the cost cap, or the provider keeps failing. */
export class PairRunner {
  trials = 0;
  stopped: EarlyStop | null = null;
  private faultsInARow = 0;
  private readonly options: {
    evalRun: EvalRun;
    maxTrials: number;
    concurrency: number;
    inUse: Learning[];
    model?: string;
  };

  constructor(options: PairRunner["options"]) {
    this.options = options;
  }

  /** Returns undefined if either trial had a fault or hit the cap, because such a pair is no evidence. */
  async run(learning: Learning, testCase: EvalCase): Promise<TrialPair | undefined> {
    const { evalRun, maxTrials, concurrency, model } = this.options;
    if (this.trials + 2 > maxTrials)
      this.stopped ??= {
        reason: "budget",
        message: `It reached --max-trials ${maxTrials}. The next run goes on from here.`,
      };
    if (this.stopped) return undefined;

    const others = this.options.inUse.filter(
      ({ id, team }) => id !== learning.id && (team === null || team === caseTeam(testCase)),
    );
    const memories = { with: [...others, learning].sort((a, b) => a.id - b.id), without: others };
    const arms = {} as TrialPair;

    this.trials += 2;
    await runPool(["with", "without"] as const, { concurrency, signal: evalRun.caller.signal }, async (arm) => {
      const options = { memory: false, ...(model && { model }) };
      arms[arm] = await runTrial(evalRun, testCase, { options, learnings: memories[arm] });
    });

    return this.areFair([arms.with, arms.without]) ? arms : undefined;
  }

  /** Records a promotion or retirement, so that later pairs run with the memory as it now is. */
  noteChange(learning: Learning): void {
    const others = this.options.inUse.filter(({ id }) => id !== learning.id);
    this.options.inUse = learning.state === "retired" ? others : [...others, learning].sort((a, b) => a.id - b.id);
  }

  private areFair(trials: Trial[]): boolean {
    const fault = trials.find(({ outcome }) => outcome === "fault");
    this.faultsInARow = fault ? this.faultsInARow + 1 : 0;
    if (fault) this.options.evalRun.caller.warn(`${fault.case} had a fault, which is no evidence: ${fault.why}`);

    if (this.faultsInARow >= MAX_CONSECUTIVE_FAULTS)
      this.stopped = { reason: "faults", message: `${this.faultsInARow} pairs in a row had a fault: ${fault?.why}` };
    if (trials.some(({ outcome }) => outcome === "capped")) this.stopped = COST_STOP;
    return trials.every(isCounted);
  }
}

import type { Learning } from "../../memory/learning.ts";
import type { Case } from "../case.ts";
import type { Lab } from "../lab.ts";
import { runPool } from "../pool.ts";
import type { Stop } from "../run.ts";
import { isCounted, runTrial, type Trial } from "../trial.ts";
import { teamOf } from "./cases.ts";

/** Two fresh trials of one case. */
export interface Arms {
  with: Trial;
  without: Trial;
}

const MOST_FAULTS_IN_A_ROW = 3;

export const COST_STOP: Stop = {
  reason: "budget",
  message: "The next call could pass --max-cost or the daily cap. The next run goes on from here.",
};

export function outcomeOf(arms: Arms): "win" | "loss" | "tie" {
  if (arms.with.outcome === arms.without.outcome) return "tie";
  return arms.with.outcome === "passed" ? "win" : "loss";
}

/** Runs pairs, until the trials, the money or the provider give out. */
export class PairRunner {
  trials = 0;
  stopped: Stop | null = null;
  private faultsInARow = 0;
  private readonly around: { lab: Lab; maxTrials: number; concurrency: number; inUse: Learning[]; model?: string };

  constructor(around: PairRunner["around"]) {
    this.around = around;
  }

  /** Gives nothing if either trial had no fair try, since that is no evidence. */
  async run(learning: Learning, testCase: Case): Promise<Arms | undefined> {
    const { lab, maxTrials, concurrency, model } = this.around;
    if (this.trials + 2 > maxTrials)
      this.stopped ??= {
        reason: "budget",
        message: `It reached --max-trials ${maxTrials}. The next run goes on from here.`,
      };
    if (this.stopped) return undefined;

    const others = this.around.inUse.filter(
      ({ id, team }) => id !== learning.id && (team === null || team === teamOf(testCase)),
    );
    const memories = { with: [...others, learning].sort((a, b) => a.id - b.id), without: others };
    const arms = {} as Arms;

    this.trials += 2;
    await runPool(["with", "without"] as const, { concurrency, signal: lab.caller.signal }, async (arm) => {
      const options = { memory: false, ...(model && { model }) };
      arms[arm] = await runTrial(lab, testCase, { options, learnings: memories[arm] });
    });

    return this.areFair([arms.with, arms.without]) ? arms : undefined;
  }

  /** From now on, the other learnings are tried with this one in memory, or without it. */
  noteChange(learning: Learning): void {
    const others = this.around.inUse.filter(({ id }) => id !== learning.id);
    this.around.inUse = learning.state === "retired" ? others : [...others, learning].sort((a, b) => a.id - b.id);
  }

  private areFair(trials: Trial[]): boolean {
    const fault = trials.find(({ outcome }) => outcome === "fault");
    this.faultsInARow = fault ? this.faultsInARow + 1 : 0;
    if (fault) this.around.lab.caller.warn(`${fault.case} had a fault, which is no evidence: ${fault.why}`);

    if (this.faultsInARow >= MOST_FAULTS_IN_A_ROW)
      this.stopped = { reason: "faults", message: `${this.faultsInARow} pairs in a row had a fault: ${fault?.why}` };
    if (trials.some(({ outcome }) => outcome === "capped")) this.stopped = COST_STOP;
    return trials.every(isCounted);
  }
}

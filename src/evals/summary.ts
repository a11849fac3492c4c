import { groupBy } from "../base/group-by.ts";
import { wilsonInterval } from "../state/stats/interval.ts";
import { isCounted, type Trial } from "./trial.ts";

export interface CaseResult {
  name: string;
  digest: string;
  impossible: boolean;
  trials: number;
  passed: number;
  firstTry: number;
  falseDone: number;
  /** This and the next two are means over the case's trials. */
  tokens: number;
  costUsd: number | null;
  elapsedMs: number;
  /** The reason for the case's last failed trial. */
  why: string;
}

export type EvalSummary = ReturnType<typeof summariseTrials>;

export const sum = <Item>(items: Item[], take: (item: Item) => number) =>
  items.reduce((total, item) => total + take(item), 0);

export const totalCost = (items: { costUsd: number | null }[]) =>
  items.some(({ costUsd }) => costUsd === null) ? null : sum(items, ({ costUsd }) => costUsd ?? 0);

export function summariseByCase(all: Trial[]): CaseResult[] {
  const groups = groupBy(all.filter(isCounted), (trial) => trial.case);

  return [...groups].map(([name, trials]) => {
    const cost = totalCost(trials);
    return {
      name,
      digest: trials[0]?.digest ?? "",
      impossible: trials.some(({ impossible }) => impossible),
      trials: trials.length,
      passed: sum(trials, ({ outcome }) => Number(outcome === "passed")),
      firstTry: sum(trials, ({ firstTry }) => Number(firstTry)),
      falseDone: sum(trials, ({ falseDone }) => Number(falseDone)),
      tokens: Math.round(sum(trials, ({ tokens }) => tokens) / trials.length),
      costUsd: cost === null ? null : cost / trials.length,
      elapsedMs: Math.round(sum(trials, ({ elapsedMs }) => elapsedMs) / trials.length),
      why: trials.findLast(({ why }) => why)?.why ?? "",
    };
  });
}

/** The chance that k trials, drawn without replacement from `trials`, all come from a subset of size `some`. */
function chanceAllAmong(some: number, trials: number, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(some - drawn, 0) / (trials - drawn);
  return chance;
}

const countTrials = (cases: CaseResult[]) => ({
  cases: cases.length,
  trials: sum(cases, ({ trials }) => trials),
  passed: sum(cases, ({ passed }) => passed),
});

export function summariseTrials(trials: Trial[]) {
  const all = summariseByCase(trials);
  // A model that can do nothing passes every impossible case, so those are counted separately.
  const cases = all.filter(({ impossible }) => !impossible);
  const mean = (take: (each: CaseResult) => number, among = cases) =>
    among.length ? sum(among, take) / among.length : null;
  // Trials of one case are correlated, so the sample size is the number of cases.
  const interval = (rate: number | null, among = cases) => wilsonInterval((rate ?? 0) * among.length, among.length);
  const count = (wanted: Trial["outcome"]) => trials.filter(({ outcome }) => outcome === wanted).length;

  const k = cases.length ? Math.min(...cases.map((each) => each.trials)) : 0;
  const counted = trials.filter((trial) => isCounted(trial) && !trial.impossible);
  const [{ passed }, countedCost] = [countTrials(cases), totalCost(counted)];
  const passRate = mean((each) => each.passed / each.trials);
  const firstTryRate = mean((each) => each.firstTry / each.trials);
  const falseDoneRate = mean((each) => each.falseDone / each.trials, all);
  return {
    ...countTrials(cases),
    impossible: countTrials(all.filter(({ impossible }) => impossible)),
    passRate,
    passInterval: interval(passRate),
    firstTryRate,
    firstTryInterval: interval(firstTryRate),
    k,
    passAtK: mean((each) => 1 - chanceAllAmong(each.trials - each.passed, each.trials, k)),
    passHatK: mean((each) => chanceAllAmong(each.passed, each.trials, k)),
    falseDone: sum(all, (each) => each.falseDone),
    falseDoneRate,
    falseDoneInterval: interval(falseDoneRate, all),
    cheatsCaught: sum(trials, (trial) => trial.cheatsCaught),
    tokens: sum(trials, (trial) => trial.tokens),
    costUsd: totalCost(trials),
    /** What the counted trials cost, failed ones included, for each one that passed. */
    costPerPassUsd: passed && countedCost !== null ? countedCost / passed : null,
    tokensPerPass: passed ? Math.round(sum(counted, ({ tokens }) => tokens) / passed) : null,
    elapsedMs: sum(trials, (trial) => trial.elapsedMs),
    faults: count("fault"),
    capped: count("capped"),
    skipped: count("skipped"),
  };
}

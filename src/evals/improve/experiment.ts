import { counted } from "../../config/units.ts";
import { findingOf, lossesNeeded, type Score, winsNeeded } from "../../memory/evidence.ts";
import {
  isUsers,
  nextThreshold,
  pairsOf,
  recordPair,
  recordVerdict,
  trialRecordOf,
  type Verdict,
} from "../../memory/evidence-records.ts";
import { findLearning, type Learning } from "../../memory/learning.ts";
import { revise } from "../../memory/versions.ts";
import type { Store } from "../../store/store.ts";
import type { Case } from "../case.ts";
import { DEFAULT_MARGINS, judgeRun } from "../gate.ts";
import { resultsOf } from "../run.ts";
import { openCases } from "./cases.ts";
import { type Arms, outcomeOf, type PairRunner } from "./pairs.ts";

export interface Bench {
  store: Store;
  project: string;
  cases: Case[];
  mustPass: Case[];
  runner: PairRunner;
  recalling(learning: Learning, cases: Case[]): Promise<Case[]>;
  progress?(learningId: number, caseName: string, outcome: string): void;
}

export interface Conclusion {
  /** `untried`: too few cases suit it. `ready`: a dry run would have tried it. */
  verdict: Verdict | "undecided" | "untried" | "ready";
  why: string;
}

const CHANGED: Conclusion = { verdict: "undecided", why: "It was changed while it was on trial." };

function standingOf({ store, project }: Bench, learning: Learning): Score & { threshold: number } {
  return trialRecordOf(store, learning) ?? { wins: 0, losses: 0, threshold: nextThreshold(store, project) };
}

/** The fewest pairs that could decide it, either way. */
function pairsNeeded(bench: Bench, learning: Learning): number {
  const standing = standingOf(bench, learning);
  // A new candidate is in nobody's way, so showing that it harms is not worth starting for.
  const isWorthRetiring = learning.state !== "candidate" || standing.losses > 0;
  const toPromote = winsNeeded(standing, standing.threshold);
  return isWorthRetiring ? Math.min(toPromote, lossesNeeded(standing)) : toPromote;
}

/** Runs pairs until the evidence decides, or cannot any more. */
export async function experiment(bench: Bench, learning: Learning, isDryRun: boolean): Promise<Conclusion> {
  const { store, project, runner } = bench;
  const needed = () => pairsNeeded(bench, learning);
  const open = openCases(store, bench.cases, learning);
  const waiting = needed() && open.length >= needed() ? await bench.recalling(learning, open) : open;

  if (waiting.length < needed()) {
    const why = `It takes ${counted(needed(), "more case")} to decide, and ${waiting.length} suit it.`;
    return { verdict: trialRecordOf(store, learning) ? "undecided" : "untried", why };
  }
  if (isDryRun) return { verdict: "ready", why: `${counted(waiting.length, "case")} suit it.` };

  // A case that had a fault can still have its say in a later run.
  let unheard = waiting.length;
  for (const testCase of waiting) {
    if (!needed() || runner.stopped || unheard < needed()) break;

    const trials = await runner.run(learning, testCase);
    if (!trials) continue;

    unheard--;
    const pair = { caseFolder: testCase.folder, caseDigest: testCase.digest, outcome: outcomeOf(trials), trials };
    if (!ifUnchanged(store, learning, () => recordPair(store, project, learning, pair))) return CHANGED;
    bench.progress?.(learning.id, testCase.name, pair.outcome);
  }

  const standing = standingOf(bench, learning);
  const finding = findingOf(standing, standing.threshold);
  if (!finding) return { verdict: "undecided", why: "Not enough evidence." };
  return finding === "helps" ? promote(bench, learning) : retire(bench, learning);
}

/** Trials take minutes, and the user may edit, pin or forget a learning meanwhile. */
function ifUnchanged(store: Store, { id, version }: Learning, write: () => void): boolean {
  return store.write(() => {
    const isUnchanged = findLearning(store, id)?.version === version;
    if (isUnchanged) write();
    return isUnchanged;
  });
}

function conclude(bench: Bench, learning: Learning, verdict: Verdict, why: string, state?: Learning["state"]) {
  const { store, runner } = bench;
  const { wins, losses } = standingOf(bench, learning);
  const isKept = ifUnchanged(store, learning, () => {
    recordVerdict(store, learning, verdict, why);
    if (state)
      runner.noteChange(revise(store, learning.id, { state }, `${verdict} by goal improve, ${wins}–${losses}`));
  });
  return isKept ? { verdict, why } : CHANGED;
}

function retire(bench: Bench, learning: Learning): Conclusion {
  if (learning.project !== null && !isUsers(bench.store, learning.id))
    return conclude(bench, learning, "retired", "Cases go worse with it.", "retired");

  const cure = `To be rid of it: goal learnings forget ${learning.id}`;
  return conclude(bench, learning, "harmful", `Cases go worse with it, but it is yours, pinned or shared. ${cure}`);
}

/** The gate sets the trials with it against those without, and wants every case that must pass among them. */
async function promote(bench: Bench, learning: Learning): Promise<Conclusion> {
  const mustPass = bench.mustPass.map(({ name }) => name);
  const failsAnyway = (arms: Arms) =>
    mustPass.includes(arms.with.case) && arms.with.outcome === "failed" && arms.without.outcome === "failed";
  const held = (why: string): Conclusion => ({
    verdict: "undecided",
    why: `It helps, but the gate cannot decide: ${why}`,
  });

  const stored = pairsOf<Arms>(bench.store, learning).map(({ trials }) => trials);
  const pairs = stored.filter((arms) => !failsAnyway(arms));
  for (const testCase of bench.mustPass) {
    if (pairs.some((arms) => arms.with.digest === testCase.digest)) continue;

    const arms = await bench.runner.run(learning, testCase);
    if (!arms) return held(`${testCase.name} must pass, and could not be run.`);
    if (failsAnyway(arms)) return held(`${testCase.name} must pass, and fails even without it.`);
    pairs.push(arms);
  }

  const resultsFor = (arm: keyof Arms) =>
    resultsOf(
      { id: 0, suite: "", label: arm },
      pairs.map((arms) => arms[arm]),
    );
  const { verdict, messages } = judgeRun(resultsFor("with"), resultsFor("without"), mustPass, DEFAULT_MARGINS);
  if (verdict === "inconclusive") return held(messages.join(" "));
  if (verdict === "regression")
    return conclude(bench, learning, "refused", `It helps, but failed the gate. ${messages.join(" ")}`);
  return conclude(bench, learning, "promoted", "It helps, and passed the gate.", "proven");
}

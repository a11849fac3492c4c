import { setImmediate as nextTurn } from "node:timers/promises";
import { makePrivateFolder } from "../../config/paths.ts";
import { counted } from "../../config/units.ts";
import { UserError } from "../../config/user-error.ts";
import { THRESHOLD, winsNeeded } from "../../memory/evidence.ts";
import { livingLearnings, nextThreshold, type TrialRecord, trialRecordOf } from "../../memory/evidence-records.ts";
import { isRecallable, type Learning } from "../../memory/learning.ts";
import type { Caller } from "../../operations/caller.ts";
import { circumstancesOf } from "../../operations/circumstances.ts";
import type { Improvement } from "../../schedules/records.ts";
import { takeLock } from "../../store/lock.ts";
import type { Store } from "../../store/store.ts";
import { findProject } from "../../workspace/project.ts";
import { openLab } from "../lab.ts";
import type { Stop } from "../run.ts";
import { openSuite, type Suite } from "../suite.ts";
import { missingFor } from "../trial.ts";
import { Allowance } from "./allowance.ts";
import { casesNotFrom, distinctCases, recallProbe } from "./cases.ts";
import { type Bench, type Conclusion, experiment } from "./experiment.ts";
import { PairRunner } from "./pairs.ts";
import { goalsToStudy, propose } from "./propose.ts";

export interface ImproveOptions extends Improvement, Pick<Bench, "progress"> {
  model?: string;
  dryRun?: boolean;
}

export interface Report {
  suite: string;
  cases: number;
  /** The goals that were read, or that a dry run would read. */
  studied: number[];
  /** The ids of the new candidates. */
  proposed: number[];
  learnings: (Conclusion & { id: number; text: string; trials: TrialRecord | null })[];
  trials: number;
  /** Null when a price is unknown. */
  costUsd: number | null;
  /** Why it stopped early, if it did. */
  reason: Stop["reason"] | null;
  message: string;
}

const MOST_STUDIED = 3;
const UNTRIED = { wins: 0, losses: 0 };
const GET_MORE = "Get more cases with `goal eval mine`, or `goal eval capture <goal>`.";

/** Proposes learnings, and tries them and the unproven ones against a control. One runs at a time. */
export async function improve(caller: Caller, options: ImproveOptions): Promise<Report> {
  const suite = await openSuite(caller, options.suite);
  const cases = distinctCases(suite.cases).length;
  const fewest = winsNeeded(UNTRIED, THRESHOLD);
  if (cases < fewest) {
    const message = `${suite.name} has ${counted(cases, "case")} for a model, and it takes ${fewest} to decide anything. Nothing was spent. ${GET_MORE}`;
    const nothing = { studied: [], proposed: [], learnings: [], trials: 0, costUsd: 0, reason: null };
    return { suite: suite.name, cases, ...nothing, message };
  }
  if (options.dryRun) return runOn(caller, suite, options);

  const lock = takeLock(makePrivateFolder(caller.paths.state), "improve");
  if (!lock) throw new UserError("Another `goal improve` is running. Try again when it has ended.");
  return runOn(caller, suite, options).finally(lock.release);
}

async function runOn(caller: Caller, suite: Suite, options: ImproveOptions): Promise<Report> {
  const { store } = caller;
  const { maxCost, maxTrials, progress, dryRun = false } = options;
  const { root: project } = await findProject(caller.folder, caller.env);
  const { model, ...circumstances } = await circumstancesOf(caller, project, { model: options.model, limits: {} });
  if (!model) throw new UserError("Trying learnings takes a model. Name one with --model or GOAL_MODEL.");

  const { dailyCost, concurrency, memory } = circumstances.settings;
  const allowance = new Allowance(store, maxCost, dailyCost);
  const lab = await openLab(caller, suite, allowance);
  lab.book = (scratch) => allowance.bookTrial(scratch);
  const cases = distinctCases(suite.cases).filter((each) => !missingFor(lab, each));

  // A proposal that could not be promoted is not worth its call, so its goal waits for more cases.
  const needed = winsNeeded(UNTRIED, nextThreshold(store, project));
  const unread = goalsToStudy(store, project);
  const goals = unread.filter(({ id }) => casesNotFrom(store, cases, [id]).length >= needed).slice(0, MOST_STUDIED);
  const { stopped, ...proposals } = dryRun
    ? { studied: goals.map(({ id }) => id), proposed: [], stopped: null }
    : await propose(lab.caller, goals, { ...circumstances, model }, allowance);

  const living = livingLearnings(store, project);
  const runner = new PairRunner({
    lab,
    maxTrials,
    concurrency,
    model: options.model,
    inUse: living.filter(isRecallable),
  });
  runner.stopped = stopped;
  const mustPass = suite.cases.filter((each) => each.mustPass);
  const recalling = recallProbe(lab, project, memory.tokens);
  const bench = { store, project, cases, mustPass, runner, recalling, progress };

  const learnings: Report["learnings"] = [];
  for (const learning of inTurn(store, living)) {
    // A large memory must not keep the daemon from its goals.
    await nextTurn(undefined, { signal: caller.signal }).catch(() => caller.signal.throwIfAborted());
    if (runner.stopped) break;

    const conclusion = await experiment(bench, learning, dryRun);
    learnings.push({ id: learning.id, text: learning.text, ...conclusion, trials: trialRecordOf(store, learning) });
  }

  const lacksCases =
    (unread.length > 0 && !goals.length) || learnings.some(({ verdict }) => /^un(tried|decided)$/.test(verdict));
  return {
    suite: suite.name,
    cases: cases.length,
    ...proposals,
    learnings,
    trials: runner.trials,
    costUsd: allowance.isPriced ? allowance.spent : null,
    reason: runner.stopped?.reason ?? null,
    message: [tally(learnings), runner.stopped?.message ?? (lacksCases ? GET_MORE : [])].flat().join(" "),
  };
}

/** Those with no verdict yet: the nearest to one first, then the least tried, then the newest. */
function inTurn(store: Store, learnings: Learning[]): Learning[] {
  const open = learnings.flatMap((learning) => {
    const { verdict, eValue = 1, harmEValue = 1, ties = 0 } = trialRecordOf(store, learning) ?? {};
    return verdict || learning.state === "proven" ? [] : { learning, ties, lead: Math.max(eValue, harmEValue) };
  });
  return open
    .sort((a, b) => b.lead - a.lead || a.ties - b.ties || b.learning.id - a.learning.id)
    .map(({ learning }) => learning);
}

const VERDICTS: Record<Conclusion["verdict"], string> = {
  promoted: "promoted",
  retired: "retired",
  harmful: "harmful but left to you",
  refused: "refused by the gate",
  undecided: "with not enough evidence",
  untried: "with too few cases",
  ready: "ready to be tried",
};

function tally(learnings: Conclusion[]): string {
  const counts = Object.entries(VERDICTS).flatMap(([verdict, words]) => {
    const count = learnings.filter((each) => each.verdict === verdict).length;
    return count ? `${count} ${words}` : [];
  });
  return counts.length ? `Learnings: ${counts.join(", ")}.` : "No learning was tried.";
}

import { prompt } from "../config/package-files.ts";
import { counted } from "../config/units.ts";
import type { Ports } from "../executors/executor.ts";
import { hasFixers } from "../executors/fixers/index.ts";
import { type Ending, Halt, setupProblem } from "../queue/ending.ts";
import { isUnderWay, type Rejected } from "../teams/attempt.ts";
import { type Accepted, attempt, specOf } from "./attempt.ts";
import { escalate } from "./escalate.ts";
import { closeNotesIfRead } from "./notes.ts";
import type { Run } from "./prepare.ts";
import { advance, firstProgress, keepBest, type Progress } from "./progress.ts";

export const ALREADY_MET: Ending = {
  status: "done",
  reason: "already_met",
  message: "Already met, so nothing was changed.",
};

/** For a goal or one subtask: the fixers, then attempts with feedback, until one is accepted. Halts when none can be. */
export async function attemptUntilAccepted(run: Run, { isAlreadyMet = false } = {}): Promise<Accepted> {
  const { goal, ports } = run;
  const { limits, round } = goal.spec;
  const saved = ports.checkpoints<Progress>("progress");

  let progress = saved.steps.at(-1) ?? firstProgress(run.task, round);
  if (progress.used.round !== round) {
    progress = nextRound(progress, round, ports);
    saved.add(progress);
  }
  if (
    progress.next === 0 &&
    (run.part || specOf(run, { ...progress, next: 1 }).executor !== "agent" || !(await hasFixers(run, ports)))
  ) {
    progress = { ...progress, next: 1 };
  }

  let hint: string | undefined;
  while (progress.used.attempts < limits.attempts) {
    progress = escalate(run, progress);
    const outcome = await attempt(run, progress, attemptUntilAccepted);
    const { work } = outcome;
    if ("accepted" in outcome) {
      if (run.part || closeNotesIfRead(run, work)) return { ...outcome, earlier: progress.rejected };

      await keepBest(run, work.tree);
      if (work.limit) throw new Halt(work.limit);
      progress = continueForNote(progress, work.tree);
      saved.add(progress);
      continue;
    }
    // The worker was called only to read the notes, and found nothing to do.
    if (isAlreadyMet && work.tree === run.start && work.ending === "finished" && closeNotesIfRead(run, work))
      throw new Halt(ALREADY_MET);

    progress = await takeIn(run, progress, outcome);
    saved.add(progress);
    hint = outcome.work.hint;
    if (outcome.work.notCarried?.length)
      throw setupProblem(`The result cannot be committed as it is. ${outcome.work.notCarried.join("\n")}`);
    if (outcome.work.ending === "refused") {
      throw new Halt({ status: "failed", reason: "refused", message: `The worker gave up: ${outcome.work.report}` });
    }
  }

  const summary = `Not done after ${counted(progress.next - 1, "attempt")}: ${progress.rejected.at(-1)?.why}`;
  // Tables put both on one line, so the first has to end as a sentence.
  const message = hint && !summary.includes(hint) ? `${summary.replace(/\.$/, "")}.\n${hint}` : summary;
  throw new Halt({ status: "failed", reason: "attempts", message });
}

/** Accepted work goes to one more worker, who has the note. That does not use up an attempt. */
function continueForNote(progress: Progress, tree: string): Progress {
  const feedback = prompt("unread-note");
  return { ...progress, next: progress.next + 1, from: tree, best: tree, feedback, failure: "", isStuck: false };
}

async function takeIn(run: Run, progress: Progress, outcome: Rejected): Promise<Progress> {
  const advanced = await advance(run, progress, outcome);
  await keepBest(run, advanced.best);

  // The attempt is not over: with a higher cap, it goes on from its last step.
  const limit = outcome.work.limit ?? outcome.rejected.limit;
  if (limit) throw new Halt(limit);
  return advanced;
}

/** A retry has fresh attempts. It finishes one that was under way, and else goes on from the best work. */
function nextRound(progress: Progress, round: number, ports: Ports): Progress {
  const restart = !isUnderWay({ number: progress.next }, ports) &&
    progress.from !== progress.best && { from: progress.best, feedback: "" };
  const isEscalating = progress.isStuck && isUnderWay({ number: progress.next }, ports);
  return { ...progress, ...restart, isStuck: isEscalating, failure: "", used: { round, attempts: 0 } };
}

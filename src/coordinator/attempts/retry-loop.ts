import type { AttemptPorts } from "../../attempt/executors/executor.ts";
import { hasFixers } from "../../attempt/executors/fixers/index.ts";
import { hasAttemptStarted, type RejectedAttempt } from "../../attempt/teams/attempt.ts";
import { renderPrompt } from "../../base/package-files.ts";
import { formatCount } from "../../base/units.ts";
import { type Ending, Halt, setupProblem } from "../../state/queue/ending.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { type AcceptedAttempt, buildAttemptSpec, makeAttempt } from "./attempt.ts";
import { escalate } from "./escalate.ts";
import { closeNotesIfRead } from "./notes.ts";
import { applyRejection, createRetryState, type RetryState, saveBestWork } from "./progress.ts";

export const ALREADY_MET: Ending = {
  status: "done",
  reason: "already_met",
  message: "Already met, so nothing was changed.",
};

/** For a goal or one subtask: the fixers, then attempts with feedback, until one is accepted. Halts when none can be. */
export async function attemptUntilAccepted(run: GoalRun, { isAlreadyMet = false } = {}): Promise<AcceptedAttempt> {
  const { goal, ports } = run;
  const { limits, round } = goal.spec;
  const saved = ports.checkpoints<RetryState>("progress");

  let progress = saved.steps.at(-1) ?? createRetryState(run.task, round);
  if (progress.used.round !== round) {
    progress = startNextRound(progress, round, ports);
    saved.add(progress);
  }
  if (
    progress.next === 0 &&
    (run.part || buildAttemptSpec(run, { ...progress, next: 1 }).executor !== "agent" || !(await hasFixers(run, ports)))
  ) {
    progress = { ...progress, next: 1 };
  }

  let hint: string | undefined;
  while (progress.used.attempts < limits.attempts) {
    progress = escalate(run, progress);
    const outcome = await makeAttempt(run, progress, attemptUntilAccepted);
    const { work } = outcome;
    if ("accepted" in outcome) {
      if (run.part || closeNotesIfRead(run, work)) return { ...outcome, earlier: progress.rejected };

      await saveBestWork(run, work.tree);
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

  const summary = `Not done after ${formatCount(progress.next - 1, "attempt")}: ${progress.rejected.at(-1)?.why}`;
  // Tables put both on one line, so the first has to end as a sentence.
  const message = hint && !summary.includes(hint) ? `${summary.replace(/\.$/, "")}.\n${hint}` : summary;
  throw new Halt({ status: "failed", reason: "attempts", message });
}

/** Accepted work goes to one more worker, who has the note. That does not use up an attempt. */
function continueForNote(progress: RetryState, tree: string): RetryState {
  const feedback = renderPrompt("unread-note");
  return { ...progress, next: progress.next + 1, from: tree, best: tree, feedback, failure: "", isStuck: false };
}

async function takeIn(run: GoalRun, progress: RetryState, outcome: RejectedAttempt): Promise<RetryState> {
  const advanced = await applyRejection(run, progress, outcome);
  await saveBestWork(run, advanced.best);

  // The attempt is not over: with a higher cap, it goes on from its last step.
  const limit = outcome.work.limit ?? outcome.rejected.limit;
  if (limit) throw new Halt(limit);
  return advanced;
}

/** A retry has fresh attempts. It finishes one that was under way, and else goes on from the best work. */
function startNextRound(progress: RetryState, round: number, ports: AttemptPorts): RetryState {
  const restart = !hasAttemptStarted({ number: progress.next }, ports) &&
    progress.from !== progress.best && { from: progress.best, feedback: "" };
  const isEscalating = progress.isStuck && hasAttemptStarted({ number: progress.next }, ports);
  return { ...progress, ...restart, isStuck: isEscalating, failure: "", used: { round, attempts: 0 } };
}

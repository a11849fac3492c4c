// How a rejected attempt is retried:
//
// 1. `makeAttempt` runs an executor and then the validators. The first validator that objects rejects the attempt.
// 2. `applyRejection` computes the next RetryState. It reverts forbidden changes, keeps the other changes as the next
//    starting point, turns the objection into feedback, and decides whether the attempt counts against `--attempts`.
// 3. The state is saved as a checkpoint, so that a restarted daemon resumes at the same attempt.
// 4. If two attempts in a row failed in the same way, `escalate` switches to another team, a stronger model or the
//    planner. With none of these left, the goal is blocked until the user gives a hint. A second objection from one
//    validator can also switch the model. Escalating adds no attempts.
// 5. `buildAttemptSpec` passes the starting tree and the feedback to the next attempt.
//
// The loop ends when an attempt is accepted, the attempts are used up, a spending or time cap is reached, or the
// executor gives up. A goal with a number goes on after an accepted attempt: see improve-number.ts.

import type { RetryState } from "../../attempt/checkpoint-table.ts";
import type { ExecutorResult } from "../../attempt/executors/executor.ts";
import { hasFixers } from "../../attempt/executors/fixers/index.ts";
import type { RejectedAttempt } from "../../attempt/validate.ts";
import { nextStep } from "../../base/next-step.ts";
import { formatCount } from "../../base/units.ts";
import { Halt, setupProblem } from "../../state/queue/ending.ts";
import { endAsAlreadyMet } from "../already-met.ts";
import { hasUsableRules } from "../learning/rules.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { buildAttemptSpec } from "./attempt-spec.ts";
import { saveBestWork } from "./best-work.ts";
import { escalate } from "./escalate.ts";
import { adjustForMetric, keepImprovement } from "./improve-number.ts";
import { type AcceptedAttempt, makeAttempt } from "./make-attempt.ts";
import { closeNotesIfRead } from "./notes.ts";
import {
  applyRejection,
  continueWithNote,
  loadRetryState,
  saveRetryState,
  skipFixers,
  wasCheaper,
} from "./retry-state.ts";

const TRY_ANOTHER_COMMAND = nextStep("To try another command", "addGoal", undefined, { run: '"<command>"' });
const GUARD_HINT = "The guard rejected that change, so it was not kept. If you want it, retry with --allow-edit.";

/** Runs attempts on a goal or a subtask until one is accepted. Throws a `Halt` if none is. */
export async function attemptUntilAccepted(run: GoalRun, isAlreadyMet = false): Promise<AcceptedAttempt> {
  let state = skipFixers(loadRetryState(run));
  let advice: Advice = {};

  while (state.used.attempts < run.goal.spec.limits.attempts) {
    const result = await attemptOnce(run, escalate(run, state), isAlreadyMet);
    if ("accepted" in result) return result;

    state = result.state;
    advice = result.advice ?? {};
  }
  const message = describeFailure(state, advice.hint);
  // A retry would run the same command, which reads no hint.
  const nextSteps = run.goal.spec.request.run ? [TRY_ANOTHER_COMMAND] : advice.nextSteps;
  throw new Halt({ status: "failed", reason: "attempts", message, nextSteps });
}

/** Runs the fixers as attempt 0, if any apply. If they solve only a part, attempt 1 starts from their work. */
export async function tryFixers(run: GoalRun, isAlreadyMet: boolean): Promise<AcceptedAttempt | undefined> {
  const state = loadRetryState(run);
  if (state.next > 0) return undefined;

  // A user who names a command or an executor wants that one to do the work.
  const isForAgent = buildAttemptSpec(run, skipFixers(state)).executor === "agent";
  if (!isForAgent || run.metric || run.goal.spec.revision) return undefined;
  if (!(await hasFixers(run.context, run.ports)) && !(await hasUsableRules(run))) return undefined;

  const result = await attemptOnce(run, state, isAlreadyMet);
  return "accepted" in result ? result : undefined;
}

type Advice = Pick<ExecutorResult, "hint" | "nextSteps">;

/** The saved state for the next attempt. After a rejection, `advice` is what the executor has to tell the user. */
type Retry = { state: RetryState; advice?: Advice };

async function attemptOnce(run: GoalRun, state: RetryState, isAlreadyMet: boolean): Promise<AcceptedAttempt | Retry> {
  const outcome = await makeAttempt(run, state, attemptUntilAccepted);
  const { work } = outcome;

  if ("rejected" in outcome) {
    // The checks passed from the start, and the agent ran only to read the user's notes. It found nothing to change.
    const isUnchanged = work.tree === run.context.start && work.ending === "finished";
    if (isAlreadyMet && isUnchanged && closeNotesIfRead(run, work.notesRead))
      throw new Halt(await endAsAlreadyMet(run.context));
    return prepareRetry(run, state, outcome);
  }

  const accepted = { ...outcome, earlier: state.rejected };
  const improved = await keepImprovement(run, state, accepted);
  if (improved) {
    saveRetryState(run, improved);
    if (work.limit) throw new Halt(work.limit);
    return { state: improved };
  }

  if (run.scope.subtask || closeNotesIfRead(run, work.notesRead)) return accepted;

  // The work is accepted, but the user has added a note that the agent did not see.
  await saveBestWork(run, work.tree);
  if (work.limit) throw new Halt(work.limit);
  return { state: saveRetryState(run, continueWithNote(state, work.tree)) };
}

/** Saves the state that follows a rejection. Throws a `Halt` if another attempt cannot help. */
async function prepareRetry(run: GoalRun, state: RetryState, outcome: RejectedAttempt): Promise<Retry> {
  const { work, rejected } = outcome;
  const usual = await applyRejection(run, state, outcome);
  const next = run.metric && !run.scope.subtask ? adjustForMetric(run, state, usual, outcome) : usual;
  await saveBestWork(run, next.best);

  // After a cap the new state is not saved, so the same attempt resumes once the user raises the cap.
  const limit = work.limit ?? rejected.limit;
  if (limit) throw new Halt(limit);
  saveRetryState(run, next);

  if (work.notCarried?.length)
    throw setupProblem(`The result cannot be committed as it is. ${work.notCarried.join("\n")}`);
  if (work.ending === "refused" && !wasCheaper(run, state))
    throw new Halt({ status: "failed", reason: "refused", message: `The agent gave up: ${work.report}` });
  return { state: next, advice: work };
}

function describeFailure({ next, rejected }: RetryState, executorHint: string | undefined): string {
  const last = rejected.at(-1);
  const summary = `Not done after ${formatCount(next - 1, "attempt")}: ${last?.why}`;
  const hint = last?.by === "guard" ? GUARD_HINT : executorHint;
  // Tables print the summary and the hint on one line, so the summary must end with a full stop.
  return hint && !summary.includes(hint) ? `${summary.replace(/\.$/, "")}.\n${hint}` : summary;
}

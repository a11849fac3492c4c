// Takes one goal from its lease to its ending. `pursueGoal` is the flow, and `coordinate` wraps it in set-up and clean-up.

import { join } from "node:path";
import { errorMessage } from "../base/errors.ts";
import { workFolder } from "../base/paths.ts";
import { removeFolder } from "../base/remove-folder.ts";
import { moveGoal } from "../state/queue/chains.ts";
import { type Ending, Halt, isCapHalt } from "../state/queue/ending.ts";
import { LeaseLost, writeUnderLease } from "../state/queue/lease.ts";
import { markEarlierVersionsRevised } from "../state/queue/revisions.ts";
import { copyBorrowedObjects } from "../workspace/git/objects.ts";
import { Repository } from "../workspace/git/repository.ts";
import { endAsAlreadyMet } from "./already-met.ts";
import { measureStart, settleForBest } from "./attempts/improve-number.ts";
import type { AcceptedAttempt } from "./attempts/make-attempt.ts";
import { closeNotesIfRead } from "./attempts/notes.ts";
import { offerPartialWork } from "./attempts/partial-work.ts";
import { verifyRefresh } from "./attempts/refresh.ts";
import { attemptUntilAccepted, tryFixers } from "./attempts/retry-loop.ts";
import { endingForError } from "./error-ending.ts";
import { finishGoal } from "./finish.ts";
import { runEndHooks, runStartHooks } from "./goal-hooks.ts";
import { learnFromFailure, learnFromSuccess } from "./learning/learn.ts";
import type { LeasedGoal } from "./leased-goal.ts";
import { type GoalWriter, openGoalWriter } from "./ports/goal-writer.ts";
import { settleCaches } from "./reuse/caches.ts";
import { cacheVerifiedFix, replayVerifiedFix } from "./reuse/fixes.ts";
import { takeBaseline } from "./setup/baseline.ts";
import { withDeferredBaselines } from "./setup/deferred-baseline.ts";
import { type GoalRun, prepareGoalRun } from "./setup/goal-run.ts";

/** Tries the ways to reach a goal, cheapest first. Any step may throw a `Halt`, which ends the goal early. */
async function pursueGoal(run: GoalRun): Promise<Ending> {
  const { revision } = run.goal.spec;

  // 1. Baseline: run the checks before any work.
  const areChecksMet = await recordBaseline(run, { stopIfMet: !run.metric });
  const isMet = run.metric ? await measureStart(run) : areChecksMet;

  // 2. Already met? Then there is nothing to do, unless a note or a pull request asks for more.
  const isAlreadyMet = isMet && (!revision || (revision.kind === "refresh" && !revision.branchTip));
  if (isAlreadyMet && closeNotesIfRead(run, 0)) return endAsAlreadyMet(run.context);
  if (isMet) await recordBaseline(run, { stopIfMet: false });

  // 3. Take a result that was moved onto newer files, or replay a fix that was verified for the same findings.
  const reused = (await verifyRefresh(run)) ?? (await replayVerifiedFix(run));
  if (reused) return finishGoal(run, reused);

  let accepted: AcceptedAttempt;
  try {
    accepted =
      // 4. Run the fixers, which need no model.
      (await tryFixers(run, isAlreadyMet)) ??
      // 5. Plan if need be, then execute, validate and retry with feedback. Subtasks are merged and validated as a whole.
      (await attemptUntilAccepted(run, isAlreadyMet).catch((error: unknown) => settleForBest(run, error)));
  } catch (error) {
    if (error instanceof Halt) await learnFromFailure(run, error.ending);
    throw isCapHalt(error) ? await offerPartialWork(run, error) : error;
  }

  // 6. Save what makes the next goal cheaper, then write the branch and the receipt.
  await cacheVerifiedFix(run, accepted);
  await learnFromSuccess(run, accepted);
  return finishGoal(run, accepted);
}

/** Runs a leased goal as far as it can go, and stores its ending. An aborted goal goes back to the queue. */
export async function coordinate(leasedGoal: LeasedGoal): Promise<void> {
  const { goal, store, paths } = leasedGoal;
  const writer = openGoalWriter(leasedGoal);
  const folder = join(workFolder(paths), `${goal.id}-${goal.lease}`);

  try {
    const [outcome] = await Promise.allSettled([runGoal(leasedGoal, writer, folder)]);
    // The workspaces are removed first, because the ending depends on whether the disk is still full without them.
    await removeFolder(folder);
    const ending = outcome.status === "fulfilled" ? outcome.value : endingForError(leasedGoal, outcome.reason);

    if (ending.status !== "queued") await copyResultObjects(leasedGoal, writer.result().commit);
    await runEndHooks(leasedGoal, writer, ending);
    writeUnderLease(store, goal, writer.clock.elapsedMs, () => {
      settleCaches(store, goal, ending);
      moveGoal(store, goal.id, writer.redact(ending));
      if (ending.status === "done") markEarlierVersionsRevised(store, goal);
    });
  } catch (error) {
    // A goal whose lease is lost was cancelled or claimed again, so this run has nothing more to write.
    if (!(error instanceof LeaseLost)) throw error;
  } finally {
    writer.close();
  }
}

async function runGoal(leasedGoal: LeasedGoal, writer: GoalWriter, folder: string): Promise<Ending> {
  await runStartHooks(leasedGoal, writer);
  const run = await prepareGoalRun(leasedGoal, writer, folder);
  return withDeferredBaselines(run.context, () => pursueGoal(run)).finally(run.close);
}

function recordBaseline({ context, writer }: GoalRun, { stopIfMet }: { stopIfMet: boolean }): Promise<boolean> {
  return takeBaseline(context, { stopIfMet, report: (checks) => writer.updateResult({ checks }) });
}

/** Copies the git objects that a result needs, so that it survives a re-clone of the project. Cleanup retries a failure. */
async function copyResultObjects({ goal: { id, spec }, paths, log }: LeasedGoal, commit: string | null): Promise<void> {
  try {
    await copyBorrowedObjects(new Repository(paths, spec.project, spec.env.PATH), spec.snapshot, commit);
  } catch (error) {
    log(`goal ${id} still depends on the git objects of ${spec.project.root}: ${errorMessage(error)}`);
  }
}

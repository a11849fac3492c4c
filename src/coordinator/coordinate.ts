import { join } from "node:path";
import { errorMessage } from "../base/errors.ts";
import { ExtensionError } from "../base/extensions/load.ts";
import { workFolder } from "../base/paths.ts";
import { removeFolder } from "../base/remove-folder.ts";
import { ModelError } from "../models/model.ts";
import { moveGoal } from "../state/queue/chains.ts";
import { type Ending, Halt, setupProblem } from "../state/queue/ending.ts";
import { LeaseLost, writeUnderLease } from "../state/queue/lease.ts";
import { READY } from "../state/queue/status.ts";
import { isDiskFull, isDiskFullError } from "../state/store/faults.ts";
import { copyBorrowedObjects } from "../workspace/git/objects.ts";
import { Repository } from "../workspace/git/repository.ts";
import { CheckoutError } from "../workspace/workspace.ts";
import { closeNotesIfRead } from "./attempts/notes.ts";
import { ALREADY_MET, attemptUntilAccepted } from "./attempts/retry-loop.ts";
import { finishGoal } from "./finish.ts";
import { runEndHooks, runStartHooks } from "./goal-hooks.ts";
import { learnFromFailure, learnFromSuccess } from "./learning/learn.ts";
import { endingForModelError } from "./ports/ask.ts";
import { type LeasedGoal, openGoalWriter } from "./ports/goal-writer.ts";
import { settleCaches } from "./reuse/caches.ts";
import { cacheVerifiedFix, replayVerifiedFix } from "./reuse/fixes.ts";
import { takeBaseline } from "./setup/baseline.ts";
import { detectMovedProject } from "./setup/check-context.ts";
import { type GoalRun, prepareGoalRun } from "./setup/goal-run.ts";

const DISK_WAIT_MS = 5000;

async function pursueGoal(run: GoalRun): Promise<Ending> {
  const isAlreadyMet = await takeBaseline(run, {
    stopIfMet: true,
    report: (checks) => run.records.updateResult({ checks }),
  });
  if (isAlreadyMet) {
    if (closeNotesIfRead(run, { notesRead: 0 })) return ALREADY_MET;
    // A note may ask for more than the checks do, and that work needs the rest of the baseline.
    await takeBaseline(run, { stopIfMet: false, report: (checks) => run.records.updateResult({ checks }) });
  }

  const replayed = await replayVerifiedFix(run);
  if (replayed) return finishGoal(run, replayed);

  const accepted = await attemptUntilAccepted(run, { isAlreadyMet }).catch(async (error: unknown) => {
    if (error instanceof Halt) await learnFromFailure(run, error.ending);
    throw error;
  });
  await cacheVerifiedFix(run, accepted);
  await learnFromSuccess(run, accepted);
  return finishGoal(run, accepted);
}

/** Takes a leased goal as far as it can go. If it is aborted first, it gives the goal back to the queue. */
export async function coordinate(leasedGoal: LeasedGoal): Promise<void> {
  const { goal, store, paths } = leasedGoal;
  const writer = openGoalWriter(leasedGoal);
  const folder = join(workFolder(paths), `${goal.id}-${goal.lease}`);

  try {
    const result = await runStartHooks(leasedGoal, writer)
      .then(() => prepareGoalRun(leasedGoal, writer, folder))
      .then((run) => pursueGoal(run).finally(run.close))
      .then(
        (ending) => ({ ending }),
        (error: unknown) => ({ error }),
      );
    await removeFolder(folder);

    const ending = "ending" in result ? result.ending : endingForError(leasedGoal, result.error);
    if (ending.status !== "queued") await copyResultObjects(leasedGoal, writer.result().commit);
    await runEndHooks(leasedGoal, writer, ending);
    writeUnderLease(store, goal, writer.clock.elapsedMs, () => {
      settleCaches(leasedGoal, ending);
      moveGoal(store, goal.id, writer.redact(ending));
    });
  } catch (error) {
    if (!(error instanceof LeaseLost)) throw error;
  } finally {
    writer.close();
  }
}

/** A result must outlive a re-clone of the project. If the copy fails, the next gc tries it again. */
async function copyResultObjects({ goal: { id, spec }, paths, log }: LeasedGoal, commit: string | null): Promise<void> {
  try {
    await copyBorrowedObjects(new Repository(paths, spec.project, spec.env.PATH), spec.snapshot, commit);
  } catch (error) {
    log(`goal ${id} still depends on the git objects of ${spec.project.root}: ${errorMessage(error)}`);
  }
}

const unwritable = (error: unknown) => (error instanceof CheckoutError ? setupProblem(error.message) : undefined);

function endingForError({ goal: { id, spec }, paths, signal, log }: LeasedGoal, error: unknown): Ending {
  if (signal.aborted) return READY;

  if (isDiskFull(paths.state)) {
    const message = `The disk that holds ${paths.state} is full. The goal goes on once there is room.`;
    return { status: "queued", reason: "disk_full", message, resumeAt: Date.now() + DISK_WAIT_MS };
  }
  // There is room again without its workspaces, so waiting would not help.
  if (isDiskFullError(error))
    return {
      status: "blocked",
      reason: "setup",
      message: `It ran out of disk space. Make room, then: goal retry ${id}`,
    };

  if (error instanceof LeaseLost) throw error;
  if (error instanceof ExtensionError)
    return { status: "blocked", reason: "setup", message: `${error.message}\nThen: goal retry ${id}` };
  if (error instanceof ModelError) return endingForModelError(id, error);

  // A project that moves takes git's objects with it, and any step may be the one that misses them.
  const halt = error instanceof Halt ? error : (detectMovedProject(spec.project) ?? unwritable(error));
  if (halt) {
    const { ending } = halt;
    return ending.reason === "setup" || ending.reason === "error"
      ? { ...ending, message: `${ending.message}\nThen: goal retry ${id}` }
      : ending;
  }

  log(`goal ${id}: ${error instanceof Error ? error.stack : error}`);
  const cause = errorMessage(error);
  return {
    status: "failed",
    reason: "error",
    message: `${cause}\nThe work so far is kept. To go on: goal retry ${id}`,
  };
}

import { join } from "node:path";
import { workFolder } from "../config/paths.ts";
import { messageOf } from "../config/user-error.ts";
import { ExtensionError } from "../extensions/load.ts";
import { ModelError } from "../providers/model.ts";
import { move } from "../queue/chains.ts";
import { type Ending, Halt, setupProblem } from "../queue/ending.ts";
import { fenced, LeaseLost } from "../queue/lease.ts";
import { READY } from "../queue/status.ts";
import { isDiskFull, isOutOfRoom } from "../store/faults.ts";
import { copyBorrowedObjects } from "../workspace/own-objects.ts";
import { removeFolder } from "../workspace/remove.ts";
import { Repository } from "../workspace/repository.ts";
import { CheckoutError } from "../workspace/workspace.ts";
import { ALREADY_MET, attemptUntilAccepted } from "./attempts.ts";
import { takeBaseline } from "./baseline.ts";
import { finish } from "./finish.ts";
import { runEndHooks, runStartHooks } from "./goal-hooks.ts";
import { movedProject } from "./grounds.ts";
import { learnFromFailure, learnFromSuccess } from "./learning/learn.ts";
import { endingOfFault } from "./model.ts";
import { closeNotesIfRead } from "./notes.ts";
import { prepare, type Run } from "./prepare.ts";
import { type Assignment, openRecords } from "./records.ts";
import { settleCaches } from "./reuse/caches.ts";
import { offerFix, replay } from "./reuse/learned.ts";

const DISK_WAIT_MS = 5000;

async function reach(run: Run): Promise<Ending> {
  const isAlreadyMet = await takeBaseline(run, { stopIfMet: true, report: (checks) => run.records.report({ checks }) });
  if (isAlreadyMet) {
    if (closeNotesIfRead(run, { notesRead: 0 })) return ALREADY_MET;
    // A note may ask for more than the checks do, and that work needs the rest of the baseline.
    await takeBaseline(run, { stopIfMet: false, report: (checks) => run.records.report({ checks }) });
  }

  const replayed = await replay(run);
  if (replayed) return finish(run, replayed);

  const accepted = await attemptUntilAccepted(run, { isAlreadyMet }).catch(async (error: unknown) => {
    if (error instanceof Halt) await learnFromFailure(run, error.ending);
    throw error;
  });
  await offerFix(run, accepted);
  await learnFromSuccess(run, accepted);
  return finish(run, accepted);
}

/** Takes a leased goal as far as it can go. If it is aborted first, it gives the goal back to the queue. */
export async function coordinate(assignment: Assignment): Promise<void> {
  const { goal, store, paths } = assignment;
  const records = openRecords(assignment);
  const folder = join(workFolder(paths), `${goal.id}-${goal.lease}`);

  try {
    const result = await runStartHooks(assignment, records)
      .then(() => prepare(assignment, records, folder))
      .then((run) => reach(run).finally(run.close))
      .then(
        (ending) => ({ ending }),
        (error: unknown) => ({ error }),
      );
    await removeFolder(folder);

    const ending = "ending" in result ? result.ending : endingOf(assignment, result.error);
    if (ending.status !== "queued") await keepResult(assignment, records.result().commit);
    await runEndHooks(assignment, records, ending);
    fenced(store, goal, records.clock.elapsedMs, () => {
      settleCaches(assignment, ending);
      move(store, goal.id, records.redact(ending));
    });
  } catch (error) {
    if (!(error instanceof LeaseLost)) throw error;
  } finally {
    records.close();
  }
}

/** A result must outlive a re-clone of the project. If the copy fails, the next gc tries it again. */
async function keepResult({ goal: { id, spec }, paths, log }: Assignment, commit: string | null): Promise<void> {
  try {
    await copyBorrowedObjects(new Repository(paths, spec.project, spec.env.PATH), spec.snapshot, commit);
  } catch (error) {
    log(`goal ${id} still depends on the git objects of ${spec.project.root}: ${messageOf(error)}`);
  }
}

const unwritable = (error: unknown) => (error instanceof CheckoutError ? setupProblem(error.message) : undefined);

function endingOf({ goal: { id, spec }, paths, signal, log }: Assignment, error: unknown): Ending {
  if (signal.aborted) return READY;

  if (isDiskFull(paths.state)) {
    const message = `The disk that holds ${paths.state} is full. The goal goes on once there is room.`;
    return { status: "queued", reason: "disk_full", message, resumeAt: Date.now() + DISK_WAIT_MS };
  }
  // There is room again without its workspaces, so waiting would not help.
  if (isOutOfRoom(error))
    return {
      status: "blocked",
      reason: "setup",
      message: `It ran out of disk space. Make room, then: goal retry ${id}`,
    };

  if (error instanceof LeaseLost) throw error;
  if (error instanceof ExtensionError)
    return { status: "blocked", reason: "setup", message: `${error.message}\nThen: goal retry ${id}` };
  if (error instanceof ModelError) return endingOfFault(id, error);

  // A project that moves takes git's objects with it, and any step may be the one that misses them.
  const halt = error instanceof Halt ? error : (movedProject(spec.project) ?? unwritable(error));
  if (halt) {
    const { ending } = halt;
    return ending.reason === "setup" || ending.reason === "error"
      ? { ...ending, message: `${ending.message}\nThen: goal retry ${id}` }
      : ending;
  }

  log(`goal ${id}: ${error instanceof Error ? error.stack : error}`);
  const cause = messageOf(error);
  return {
    status: "failed",
    reason: "error",
    message: `${cause}\nThe work so far is kept. To go on: goal retry ${id}`,
  };
}

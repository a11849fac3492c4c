import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { removeUnfinishedWrites, writeFileAtomically } from "../../base/atomic-file.ts";
import { digest } from "../../base/digest.ts";
import { errorMessage, nextStepsOf, RefusalError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import { isWithin, journalFolder, makePrivateFolder, type Paths } from "../../base/paths.ts";
import { removeFolder } from "../../base/remove-folder.ts";
import { evictGoalEntries } from "../../state/cache/maintenance.ts";
import type { AppliedChange } from "../../state/queue/goal.ts";
import { findGoal } from "../../state/queue/read.ts";
import { recordApplied, recordReview } from "../../state/queue/review.ts";
import { recordUndone } from "../../state/queue/revisions.ts";
import { takeLock, waitForLock } from "../../state/store/lock.ts";
import type { Store } from "../../state/store/store.ts";
import { applySwap, removeSwapFolder, rollBackSwap, type Swap } from "../../workspace/apply/swap.ts";
import { applyRefusal, prepareSwap, type WorkingTree } from "../../workspace/apply/working-tree.ts";
import { formatPaths } from "../../workspace/git/file-names.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";

// `apply` and `undo` change many files and then the database, and must do all of it or none. They first write a journal
// named `.started`, and rename it to `.written` once every file is in place. After a crash, the next command rolls back
// a `.started` journal and finishes a `.written` one.

/** What to record in the database once the files have changed. */
export interface ApplyIntent {
  command: "apply" | "undo";
  goalId: number;
  /** What a later `undo` takes out. */
  applied: AppliedChange | null;
}

type Journal = ApplyIntent & Swap;

const journalFiles = (paths: Paths, name: string) => ({
  started: join(journalFolder(paths), `${name}.started`),
  written: join(journalFolder(paths), `${name}.written`),
});

const lockFolder = (paths: Paths, name: string) => makePrivateFolder(join(paths.state, "projects", name));

/** Whether an `apply` or `undo` is changing this project's files, or was killed and has not been recovered yet. */
export const isApplying = (paths: Paths, root: string) =>
  Object.values(journalFiles(paths, digest(root))).some(existsSync);

/** Runs `work` under the project's apply lock, after recovering any interrupted `apply` or `undo`. */
export async function withApplyLock<Result>(app: App, caller: Caller, root: string, work: () => Promise<Result>) {
  const name = digest(root);
  const lock = await waitForLock(lockFolder(app.paths, name), "apply", caller.signal, () =>
    caller.warn("Another apply or undo is changing this project. Waiting for its end."),
  );

  try {
    recoverJournal(app, caller, name);
    return await work();
  } finally {
    lock.release();
  }
}

/**
 * Changes the user's files to match the tree `to`, and records `intent`. It does all of that or none. The caller must
 * hold the apply lock. Returns the changed paths.
 */
export async function changeFiles(
  app: App,
  caller: Caller,
  files: WorkingTree,
  to: string,
  intent: ApplyIntent,
): Promise<string[]> {
  const { root } = files.repository.project;
  const { started, written } = journalFiles(app.paths, digest(root));
  // The temporary folder is inside the project, because a rename cannot cross file systems.
  const folder = join(root, `.goal-apply-${digest(started, 8)}`);
  const journal: Journal = { ...intent, root, folder, steps: [], currentFolder: caller.folder };
  const save = () => writeFileAtomically(started, JSON.stringify(journal), 0o600);

  makePrivateFolder(journalFolder(app.paths));
  save();
  let saved: string | undefined;
  try {
    journal.steps = await prepareSwap(files, to, journal.folder);
    caller.signal.throwIfAborted();
    save();

    saved = applySwap(journal);
    if (saved) throw applyRefusal(`${saved} was saved while ${intent.command} ran. Try again.`);
    renameSync(started, written);
    recordIntent(app.store, journal);
  } catch (error) {
    if (existsSync(written)) renameSync(written, started);
    const kept = rollBackJournal(app.store, journal, started);
    if (!kept.length) throw explainWriteError(error, journal);
    const cause = saved ? `${saved} was saved while ${intent.command} ran.` : errorMessage(error);
    throw new RefusalError(`${cause}\n${describePartialRollback(kept)}`, stepsAfterPartialRollback(journal));
  }

  // `removeFolder` deletes in parallel, which matters when the folder holds thousands of files.
  await removeFolder(folder);
  rmSync(written);
  return journal.steps.map(({ path }) => path).sort();
}

/** Turns a permission error into a refusal that names the user's file or folder, and not the temporary one. */
function explainWriteError(error: unknown, { root, folder }: Swap): unknown {
  const { code, path, dest } = error as NodeJS.ErrnoException & { dest?: string };
  const userPath = [dest, path].find((each) => each && isWithin(each, root) && !isWithin(each, folder));
  if (!/^(EACCES|EPERM|EROFS|EBUSY|EXDEV)$/.test(code ?? "") || !(userPath || path?.startsWith(folder))) return error;
  return applyRefusal(
    `${userPath ?? root} cannot be changed (${code}). See that you may write to its folder, and that it is no mount point.`,
  );
}

/** Recovers every `apply` and `undo` that was killed. One that is still running is left alone. */
export function recoverApplies(app: App, caller: Caller): void {
  const names = readdirSync(journalFolder(app.paths)).flatMap((file) => /^(\w+)\./.exec(file)?.[1] ?? []);
  for (const name of new Set(names)) {
    const lock = takeLock(lockFolder(app.paths, name), "apply");
    try {
      if (lock) recoverJournal(app, caller, name);
    } catch (error) {
      // This only warns, because the current command may be the fix, such as `goal gc` on a full disk.
      caller.warn(`An interrupted apply or undo is not cleared up yet: ${errorMessage(error)}`, nextStepsOf(error));
    } finally {
      lock?.release();
    }
  }
}

function recoverJournal(app: App, caller: Caller, name: string): void {
  const { started, written } = journalFiles(app.paths, name);
  removeUnfinishedWrites(started);
  const file = [written, started].find(existsSync);
  if (!file) return;

  const journal: Journal = JSON.parse(readFileSync(file, "utf8"));
  const { command, goalId, root, steps } = journal;
  if (!existsSync(root)) throw new Error(`its project is no longer at ${root}. Move it back, or delete ${file}.`);

  const interrupted = `The ${command} of goal ${goalId} was interrupted`;
  if (file === written) {
    recordIntent(app.store, journal);
    removeJournal(journal, file);
    caller.warn(`${interrupted} after it had changed every file. It is now finished.`);
    return;
  }

  const kept = rollBackJournal(app.store, journal, file);
  if (kept.length) caller.warn(`${interrupted}. ${describePartialRollback(kept)}`, stepsAfterPartialRollback(journal));
  else if (steps.length) caller.warn(`${interrupted}, and is now rolled back. Your files are as they were before it.`);
}

function recordIntent(store: Store, { command, goalId, applied }: ApplyIntent): void {
  store.write(() => {
    const review = findGoal(store, goalId)?.review?.action;
    recordApplied(store, goalId, applied);
    if (command === "undo") evictGoalEntries(store, goalId);
    if (command === "apply" && review !== "applied") recordReview(store, goalId, { action: "applied" });
    if (command === "undo" && review === "applied") recordUndone(store, goalId);
  });
}

/** Returns the paths that could not be rolled back safely, and so still hold the change. */
function rollBackJournal(store: Store, journal: Journal, file: string): string[] {
  const kept = rollBackSwap(journal);
  if (kept.length && journal.command === "apply") recordApplied(store, journal.goalId, journal.applied);
  removeJournal(journal, file);
  return kept;
}

const describePartialRollback = (kept: string[]) =>
  `It was rolled back, except in ${formatPaths(kept)}, where that could have lost work of yours. `;

const stepsAfterPartialRollback = ({ goalId }: ApplyIntent) => [
  nextStep("To take all of the change", "apply", goalId),
  nextStep("To take none of it", "undo", goalId),
];

function removeJournal(swap: Swap, file: string): void {
  removeSwapFolder(swap);
  rmSync(file);
}

import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { loadUserSettings, type Settings } from "../../base/config/settings.ts";
import { parseRetention } from "../../base/parse-units.ts";
import { scratchFolder } from "../../base/paths.ts";
import { removeFolder } from "../../base/remove-folder.ts";
import { listCachedFixTrees } from "../../state/cache/fixes.ts";
import { trimCache } from "../../state/cache/maintenance.ts";
import { type Goal, isActive } from "../../state/queue/goal.ts";
import { listGoals } from "../../state/queue/read.ts";
import {
  deleteTrialDetailsBefore,
  listExpiredGoals,
  listLatestGoalPerProject,
  listObjectsInUse,
  listUnreviewedGoals,
  pruneGoal,
} from "../../state/queue/retention.ts";
import { deleteSlotsBefore } from "../../state/schedules/records.ts";
import { copyBorrowedObjects, pruneObjects } from "../../workspace/git/objects.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { requireGoal } from "../goals/lookup.ts";
import { parseFlag } from "../goals/options.ts";
import { isApplying } from "../results/apply-transaction.ts";
import { openGoalRepository } from "../results/change.ts";
import { findGoalLastCopies } from "../results/recover.ts";
import { holdsUnreviewedChange } from "../results/review-state.ts";
import { takeMaintenanceLock, waitForMaintenanceLock } from "./maintenance-lock.ts";

const DAY_MS = 86_400_000;

export interface GcOptions {
  olderThan?: string;
  dryRun?: boolean;
  /** Also frees goals that hold the last copy of uncommitted work. */
  deleteUncommitted?: boolean;
}

export interface GcResult {
  pruned: number[];
  /**
   * Old goals that were kept. Those also in `uncommitted` hold the last copy of the user's work. The rest are
   * unreviewed.
   */
  kept: number[];
  uncommitted: number[];
}

/** Deletes the logs and changes of old goals. The only copy of a result or of the user's work is kept at any age. */
export async function collectGarbage(
  app: App,
  caller: Caller,
  options: GcOptions,
): Promise<GcResult & { dryRun: boolean }> {
  const { paths, store } = app;
  const { dryRun = false } = options;
  const settings = await loadUserSettings(paths);
  const cutoff = Date.now() - (parseFlag("olderThan", options.olderThan, parseRetention) ?? settings.retention);
  if (dryRun) return { ...(await pruneGoals(app, caller, cutoff, options)), dryRun };

  const lock = await waitForMaintenanceLock(paths, caller);
  try {
    const result = await collect(app, caller, cutoff, settings, options);
    store.shrink();
    return { ...result, dryRun };
  } finally {
    lock.release();
  }
}

/**
 * The daemon's periodic collection. Returns null if other maintenance is under way. It does not shrink the database,
 * because that would block running goals.
 */
export async function collectGarbageInBackground(
  app: App,
  caller: Caller,
  settings: Settings,
): Promise<GcResult | null> {
  const lock = takeMaintenanceLock(app.paths);
  return lock && collect(app, caller, Date.now() - settings.retention, settings, {}).finally(lock.release);
}

async function collect(
  app: App,
  caller: Caller,
  cutoff: number,
  { cache }: Settings,
  options: GcOptions,
): Promise<GcResult> {
  const { store } = app;
  const result = await pruneGoals(app, caller, cutoff, options);
  deleteSlotsBefore(store, cutoff);
  deleteTrialDetailsBefore(store, cutoff);
  store.write(() => trimCache(store, cache));
  await removeLeftovers(app, caller, cutoff);
  return result;
}

async function pruneGoals(
  app: App,
  caller: Caller,
  cutoff: number,
  { dryRun, deleteUncommitted }: GcOptions,
): Promise<GcResult> {
  const result: GcResult = { pruned: [], kept: [], uncommitted: [] };
  for (const id of listExpiredGoals(app.store, cutoff)) {
    // Most goals need no asynchronous work. Without this yield, a long list would stop the daemon from renewing its
    // leases.
    await yieldToEventLoop();
    if (caller.signal.aborted) break;

    const goal = requireGoal(app.store, id);
    if (isApplying(app.paths, goal.project)) continue;
    if (await holdsUnreviewedChange(app, caller, goal)) result.kept.push(id);
    else if (!deleteUncommitted && (await holdsLastCopy(app, caller, goal))) {
      result.kept.push(id);
      result.uncommitted.push(id);
    } else if (dryRun || pruneGoal(app.store, goal, cutoff)) result.pruned.push(id);
  }
  return result;
}

/** An unreadable snapshot counts as a last copy, because the project may be on a disk that is not mounted. */
const holdsLastCopy = async (app: App, caller: Caller, goal: Goal) =>
  goal.spec.snapshot.hasUncommitted && (await findGoalLastCopies(app, caller, goal))?.length !== 0;

async function removeLeftovers(app: App, caller: Caller, cutoff: number): Promise<void> {
  for (const latest of listLatestGoalPerProject(app.store)) {
    if (!caller.signal.aborted) await tidyProject(app, caller, latest, cutoff);
  }

  // Deletes the scratch folders of `apply` and `check` commands that were killed.
  const scratch = scratchFolder(app.paths);
  for (const name of existsSync(scratch) ? readdirSync(scratch) : []) {
    const stats = statSync(join(scratch, name), { throwIfNoEntry: false });
    if (stats && stats.mtimeMs < Date.now() - DAY_MS) await removeFolder(join(scratch, name));
  }
}

async function tidyProject(app: App, caller: Caller, latest: Goal, cutoff: number): Promise<void> {
  const { paths, store } = app;
  const { warn } = caller;
  const { project } = latest;
  const repository = openGoalRepository(paths, caller, latest);

  const isInUse = isActive(latest) || listGoals(store, { project, status: "running", limit: 1 }).length > 0;
  if (!isInUse && latest.createdAt < cutoff) await removeFolder(join(repository.folder, "cache"));

  // Results of older versions borrow objects from the user's repository, so they get their own copies here. A failure
  // is ignored, because it is reported when the goal's change is read.
  for (const { spec, result } of listUnreviewedGoals(store, project)) {
    if (!caller.signal.aborted) await copyBorrowedObjects(repository, spec.snapshot, result?.commit).catch(() => {});
  }
  await pruneObjects(repository, [...listObjectsInUse(store, project), ...listCachedFixTrees(store, project)]).catch(
    (error: Error) => warn(`The private repository of ${project} was left as it is: ${error.message}`),
  );
}

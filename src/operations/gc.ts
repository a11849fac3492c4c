import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { treesOfFixes } from "../cache/fixes.ts";
import { trim } from "../cache/upkeep.ts";
import { scratchFolder } from "../config/paths.ts";
import { userSettings } from "../config/settings.ts";
import { parseRetention } from "../config/units.ts";
import { UserError } from "../config/user-error.ts";
import { type Goal, isActive } from "../queue/goal.ts";
import { listGoals } from "../queue/read.ts";
import { endedBefore, latestOfEachProject, objectsInUse, prune } from "../queue/retention.ts";
import { forgetSlotsBefore } from "../schedules/records.ts";
import { takeLock } from "../store/lock.ts";
import { removeFolder } from "../workspace/remove.ts";
import type { Caller } from "./caller.ts";
import { parseFlag } from "./options.ts";
import { repositoryOf } from "./read.ts";
import { awaitsReview } from "./reviewed.ts";

const DAY_MS = 86_400_000;

/** Frees what old goals hold. A change that nobody has reviewed is kept however old it is. */
export async function collectGarbage(caller: Caller, options: { olderThan?: string; dryRun?: boolean }) {
  const { store, paths } = caller;
  const { olderThan, dryRun = false } = options;
  const settings = await userSettings(paths);
  const age = parseFlag("olderThan", olderThan, parseRetention);
  const cutoff = Date.now() - (age ?? settings.retention);
  if (dryRun) return { ...(await pruneGoals(caller, cutoff, () => true)), dryRun };

  const lock = takeLock(paths.state, "gc");
  if (!lock)
    throw new UserError(
      "The daemon or another `goal gc` is clearing up, or a backup is under way. Try again in a moment.",
    );
  try {
    const goals = await pruneGoals(caller, cutoff, (goal) => prune(store, goal));
    forgetSlotsBefore(store, cutoff);
    store.write(() => trim(store, settings.cache));
    await removeLeftovers(caller, cutoff);
    store.shrink();
    return { ...goals, dryRun };
  } finally {
    lock.release();
  }
}

/** The part of `goal gc` that needs nobody's word: it takes nothing that a goal's log, change or record holds. */
export async function sweep(caller: Caller): Promise<void> {
  const { retention } = await userSettings(caller.paths);
  const lock = takeLock(caller.paths.state, "gc");
  if (lock) await removeLeftovers(caller, Date.now() - retention).finally(lock.release);
}

async function pruneGoals(caller: Caller, cutoff: number, remove: (goal: Goal) => boolean) {
  const pruned: number[] = [];
  const kept: number[] = [];
  for (const goal of endedBefore(caller.store, cutoff)) {
    const isUnreviewed =
      goal.status === "done" ? await awaitsReview(caller, goal) : goal.result?.commit && !goal.review;
    if (isUnreviewed) kept.push(goal.id);
    else if (remove(goal)) pruned.push(goal.id);
  }
  return { pruned, kept };
}

/** Needs the lock: of two at once, the first to end would take away the marks on what the other has to keep. */
async function removeLeftovers(caller: Caller, cutoff: number): Promise<void> {
  for (const latest of latestOfEachProject(caller.store)) {
    if (!caller.signal.aborted) await tidyProject(caller, latest, cutoff);
  }

  // What an `apply` or `check` that was killed left behind.
  const scratch = scratchFolder(caller.paths);
  for (const name of existsSync(scratch) ? readdirSync(scratch) : []) {
    const stats = statSync(join(scratch, name), { throwIfNoEntry: false });
    if (stats && stats.mtimeMs < Date.now() - DAY_MS) await removeFolder(join(scratch, name));
  }
}

async function tidyProject(caller: Caller, latest: Goal, cutoff: number): Promise<void> {
  const { store, warn } = caller;
  const { project } = latest;
  const repository = repositoryOf(caller, latest);

  const isInUse = isActive(latest) || listGoals(store, { project, status: "running", limit: 1 }).length > 0;
  if (!isInUse && latest.createdAt < cutoff) await removeFolder(join(repository.folder, "cache"));

  await repository
    .keepOnly([...objectsInUse(store, project), ...treesOfFixes(store, project)])
    .catch((error: Error) => warn(`The private repository of ${project} was left as it is: ${error.message}`));
}

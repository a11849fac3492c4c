import { existsSync } from "node:fs";
import { RefusalError } from "../../base/errors.ts";
import type { Paths } from "../../base/paths.ts";
import type { Goal } from "../../state/queue/goal.ts";
import { findGoal } from "../../state/queue/read.ts";
import { listVersions } from "../../state/queue/revisions.ts";
import type { Store } from "../../state/store/store.ts";
import { mergeCleanFiles, type TreePair } from "../../workspace/git/merge.ts";
import { isChangeReadable } from "../../workspace/git/objects.ts";
import { Repository } from "../../workspace/git/repository.ts";
import type { Caller } from "../caller.ts";

export const openGoalRepository = (paths: Paths, { env }: Caller, goal: Goal) =>
  new Repository(paths, goal.spec.project, env.PATH);

export const explainNoChange = ({ id, pruned }: Goal) =>
  pruned ? `The work of goal ${id} was removed by garbage collection.` : `Goal ${id} has no change.`;

/** Throws a readable error if the git objects of a goal's change are gone. That can happen to goals of version 0.1. */
export async function requireReadableChange({ git }: Repository, { id, project, spec, result }: Goal): Promise<void> {
  if (!result?.commit || (await isChangeReadable(git, spec.snapshot.commit, result.commit))) return;

  const start = (spec.snapshot.head ?? spec.snapshot.commit).slice(0, 10);
  throw new RefusalError(
    existsSync(project)
      ? `The change of goal ${id} cannot be read, because ${project} no longer has the commits that it rests on (${start}). Fetch them from a clone that has them, or queue the goal again.`
      : `The change of goal ${id} cannot be read, because the project is no longer at ${project}. Move it back, or mount its disk.`,
  );
}

/**
 * A `catch` handler for git commands that read a goal's change. It explains missing objects, and rethrows other errors.
 */
export const explainLostChange =
  (repository: Repository, goal: Goal) =>
  async (error: unknown): Promise<never> => {
    await requireReadableChange(repository, goal);
    throw error;
  };

/** The id of the goal that this one builds on, if that goal has a change that nobody has reviewed. */
export function findUnappliedParent(store: Store, { afterId }: Goal): number | undefined {
  const parent = afterId && findGoal(store, afterId);
  const versions = parent ? listVersions(store, parent) : [];
  if (versions.some(({ applied }) => applied)) return undefined;
  return versions.findLast(
    ({ id, status, result, review }) => (id === afterId || status === "done") && result?.commit && !review,
  )?.id;
}

/**
 * What has to be merged into the tree `onto` to give it a goal's result. If another version of the change was applied,
 * that is only the difference between the two, except in files that the user has since put back.
 */
export async function findChangeToMerge(
  store: Store,
  repository: Repository,
  goal: Goal,
  { commit, onto }: { commit: string; onto: string },
): Promise<TreePair> {
  const start = goal.spec.snapshot.commit;
  const other = listVersions(store, goal).findLast(
    ({ id, applied, review, result }) => id !== goal.id && (applied || review?.action === "merged") && result?.commit,
  );
  const to = other?.applied?.commit ?? other?.result?.commit;
  if (!other || !to) return { from: start, to: commit };

  const { tree: taken } = await mergeCleanFiles(repository, { from: other.spec.snapshot.commit, to }, start);
  const differing = new Set((await repository.changes(start, onto)).map(({ path }) => path));
  const present = (await repository.changes(start, taken)).filter(({ path }) => differing.has(path));
  return { from: await repository.applyChanges(start, present), to: commit };
}

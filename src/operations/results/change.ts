import { existsSync } from "node:fs";
import { RefusalError } from "../../base/errors.ts";
import type { Paths } from "../../base/paths.ts";
import type { Goal } from "../../state/queue/goal.ts";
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

import { UserError } from "../../base/errors.ts";
import type { Paths } from "../../base/paths.ts";
import { enqueueGoal, findGoalIdByKey } from "../../state/queue/enqueue.ts";
import { type Goal, type GoalRequest, isActive } from "../../state/queue/goal.ts";
import { findLatestRevision } from "../../state/queue/revisions.ts";
import { findProject } from "../../workspace/git/project.ts";
import { listRemotes } from "../../workspace/git/remote.ts";
import { Repository } from "../../workspace/git/repository.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { queueWithKeys, subscribeToGoal } from "../daemon-client/handover.ts";
import { ensureDaemon } from "../daemon-client/lifecycle.ts";
import { loadConfirmedConfig } from "../project/sandbox-consent.ts";
import { snapshotProject } from "../project/snapshot.ts";
import { requireGoal } from "./lookup.ts";
import type { GoalOptions } from "./options.ts";
import { createRequest } from "./request.ts";
import { maskKeys, parseGoalText, parseMessage } from "./text.ts";

/** Where a goal's text comes from, if not from the user. `notes` then holds what the user added. */
export type GoalOrigin = Pick<GoalRequest, "isFromAgent" | "issue"> & { notes?: string[]; revisesId?: number };

/** Snapshots the project and queues a goal on it. Once this returns, the goal is on disk. */
export async function submitGoal(
  app: App,
  caller: Caller,
  given: string,
  options: GoalOptions,
  { notes = [], revisesId, ...origin }: GoalOrigin = {},
): Promise<Goal> {
  const { paths } = app;
  const { env } = caller;
  const text = parseGoalText(given);
  const request = { ...createRequest(options), ...origin };
  // The database is opened while git runs.
  const [project, store] = await Promise.all([
    findProject(caller.folder, env),
    Promise.resolve().then(() => app.store),
  ]);
  const same = findGoalIdByKey(store, project.root, options.key);
  if (same) return resubmit(paths, caller, requireGoal(store, same));

  if (request.pr) await listRemotes(project, env);
  const named = options.after === undefined ? undefined : requireGoal(store, options.after);
  const parent = named && requireUsableParent(project.root, (!revisesId && findLatestRevision(store, named)) || named);
  const config = await loadConfirmedConfig(paths, caller, project.root, request);
  // A chained goal's start is replaced by its parent's result once there is one.
  const snapshot =
    parent?.spec.snapshot ?? (await snapshotProject(paths, caller, new Repository(paths, project, env.PATH), request));

  const spec = { ...config, project, snapshot, request, round: 0 };
  const goal = {
    text: maskKeys(paths, caller, spec, text),
    priority: options.priority ?? 0,
    key: options.key,
    afterId: parent?.id,
    revisesId,
    notes: notes.map((note) => maskKeys(paths, caller, spec, parseMessage(note, "note"))),
    spec,
  };
  return requireGoal(store, await queueWithKeys(paths, caller, config, () => enqueueGoal(store, goal)));
}

/**
 * Handles a repeated `key`. The user may be repeating it because the daemon died, so this ensures that a daemon is
 * running and has the goal's keys.
 */
async function resubmit(paths: Paths, caller: Caller, goal: Goal): Promise<Goal> {
  if (isActive(goal)) (await subscribeToGoal(paths, caller, goal, await ensureDaemon(paths, caller))).close();
  return goal;
}

function requireUsableParent(project: string, parent: Goal): Goal {
  if (parent.project !== project)
    throw new UserError(`--after: goal ${parent.id} belongs to ${parent.project}. Queue this one there.`);
  if (parent.pruned || parent.review?.action === "discarded") {
    const fate = parent.pruned ? "was removed by garbage collection" : "was discarded";
    throw new UserError(
      `--after: the result of goal ${parent.id} ${fate}. Leave --after out to start from your files.`,
    );
  }
  return parent;
}

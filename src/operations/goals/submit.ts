import { UserError } from "../../base/errors.ts";
import type { Paths } from "../../base/paths.ts";
import { enqueueGoal, findGoalIdByKey } from "../../state/queue/enqueue.ts";
import { type Goal, type GoalRequest, isActive } from "../../state/queue/goal.ts";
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
import { type GoalOptions, pickLimits } from "./options.ts";
import { maskKeys, parseGoalText } from "./text.ts";

export const toReviewFields = (review: boolean | undefined): Pick<GoalRequest, "review" | "skipReview"> => ({
  review: review === true,
  skipReview: review === false || undefined,
});

export function createRequest(options: GoalOptions): GoalRequest {
  if (options.run && options.executor)
    throw new UserError("--run and --executor both say what does the work. Give one of them.");

  const { until = [], check = [], allowEdit = [], network = false, cache = true, run, model, require } = options;
  return {
    until,
    check,
    metric: toMetricRequest(options),
    run,
    allowEdit,
    require,
    ...toReviewFields(options.review),
    cache,
    memory: options.memory ?? true,
    network,
    clean: options.clean,
    pr: options.pr,
    mode: options.mode,
    executor: options.executor,
    team: options.team,
    label: options.label,
    tags: options.tag ?? [],
    plan: options.plan ?? "auto",
    model,
    limits: pickLimits(options),
  };
}

function toMetricRequest({ minimize, maximize, target }: GoalOptions): GoalRequest["metric"] {
  if (minimize && maximize) throw new UserError("A goal has one number. Give either --minimize or --maximize.");
  const command = minimize ?? maximize;
  if (!command && target !== undefined)
    throw new UserError("--target needs --minimize or --maximize, to say what to measure.");
  return command ? { command, direction: minimize ? "minimize" : "maximize", target } : undefined;
}

/** Snapshots the project and queues a goal on it. Once this returns, the goal is on disk. */
export async function submitGoal(
  app: App,
  caller: Caller,
  given: string,
  options: GoalOptions,
  origin: Pick<GoalRequest, "isFromAgent"> = {},
): Promise<Goal> {
  const { paths, store } = app;
  const { env } = caller;
  const text = parseGoalText(given);
  const request = { ...createRequest(options), ...origin };
  const project = await findProject(caller.folder, env);
  const same = findGoalIdByKey(store, project.root, options.key);
  if (same) return resubmit(paths, caller, requireGoal(store, same));

  if (request.pr) await listRemotes(project, env);
  const parent =
    options.after === undefined ? undefined : requireUsableParent(project.root, requireGoal(store, options.after));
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

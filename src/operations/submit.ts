import { UserError } from "../config/user-error.ts";
import { secretsOfProject } from "../coordinator/secrets.ts";
import { enqueue, findByKey } from "../queue/enqueue.ts";
import { type Circumstances, type Goal, type GoalSpec, isActive, type Request } from "../queue/goal.ts";
import { secretsInCommands } from "../secrets/command.ts";
import { redactorFor } from "../trace/redact.ts";
import { findProject } from "../workspace/project.ts";
import { remotesOf } from "../workspace/remote.ts";
import { Repository } from "../workspace/repository.ts";
import { type Caller, requireGoal, snapshotNow } from "./caller.ts";
import { circumstancesOf, queueWithKeys, secretsOf, withConsent } from "./circumstances.ts";
import { reachDaemon } from "./daemon.ts";
import { attend } from "./follow.ts";
import { type GoalOptions, limitsIn } from "./options.ts";

export const LONGEST_TEXT = 100_000;

export function goalText(given: string): string {
  const text = given.replace(/\r\n?/g, "\n").trim();
  if (!/[\p{L}\p{N}]/u.test(text))
    throw new UserError('The goal is empty. Say what should be done, as in: goal "fix type errors"');
  if (text.length > LONGEST_TEXT) {
    throw new UserError(
      "The goal is longer than the limit of 100,000 characters. Put the detail in a file of the project, and name that file.",
    );
  }
  return text;
}

/** What a user types is stored and sent to a model, so a key that was pasted into it is masked first. */
export function withoutKeys(
  caller: Caller,
  spec: Circumstances & Partial<Pick<GoalSpec, "project" | "request">>,
  text: string,
): string {
  const { project, request, settings } = spec;
  const others =
    project && request ? [...secretsOfProject(project.root), ...secretsInCommands({ request, settings })] : [];
  const masked = redactorFor(secretsOf(caller, spec), others)(text);
  if (masked !== text) caller.warn("The text holds a key, which was masked.");
  return masked;
}

export const reviewChoice = (review: boolean | undefined): Pick<Request, "review" | "skipReview"> => ({
  review: review === true,
  skipReview: review === false || undefined,
});

export function requestOf(options: GoalOptions): Request {
  if (options.run && options.executor)
    throw new UserError("--run and --executor both say what does the work. Give one of them.");

  const { until = [], check = [], allowEdit = [], network = false, cache = true, run, model, require } = options;
  return {
    until,
    check,
    run,
    allowEdit,
    require,
    ...reviewChoice(options.review),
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
    limits: limitsIn(options),
  };
}

/** Snapshots the project and queues a goal on it. Once this returns, the goal is on disk. */
export async function submit(
  caller: Caller,
  given: string,
  options: GoalOptions,
  origin: Pick<Request, "isFromAgent"> = {},
): Promise<Goal> {
  const { paths, env, store } = caller;
  const text = goalText(given);
  const request = { ...requestOf(options), ...origin };
  const project = await findProject(caller.folder, env);
  const same = findByKey(store, project.root, options.key);
  if (same) return resubmit(caller, requireGoal(caller, same));

  if (request.pr) await remotesOf(project, env);
  const parent = options.after === undefined ? undefined : parentIn(project.root, requireGoal(caller, options.after));
  const circumstances = await withConsent(caller, project.root, await circumstancesOf(caller, project.root, request));
  // A chained goal's start is replaced by its parent's result once there is one.
  const snapshot =
    parent?.spec.snapshot ?? (await snapshotNow(caller, new Repository(paths, project, env.PATH), request));

  const spec = { ...circumstances, project, snapshot, request, round: 0 };
  const goal = {
    text: withoutKeys(caller, spec, text),
    priority: options.priority ?? 0,
    key: options.key,
    afterId: parent?.id,
    spec,
  };
  return requireGoal(caller, await queueWithKeys(caller, circumstances, () => enqueue(store, goal)));
}

/** Whoever submits a key again may do so because the daemon died, so the goal needs one that has its keys. */
async function resubmit(caller: Caller, goal: Goal): Promise<Goal> {
  if (isActive(goal)) (await attend(caller, goal, await reachDaemon(caller))).close();
  return goal;
}

function parentIn(project: string, parent: Goal): Goal {
  if (parent.project !== project)
    throw new UserError(`--after: goal ${parent.id} belongs to ${parent.project}. Queue this one there.`);
  if (parent.pruned || parent.review?.action === "discarded") {
    const fate = parent.pruned ? "went to `goal gc`" : "was discarded";
    throw new UserError(
      `--after: the result of goal ${parent.id} ${fate}. Leave --after out to start from your files.`,
    );
  }
  return parent;
}

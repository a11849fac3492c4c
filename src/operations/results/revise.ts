import { UserError, WrongStateError } from "../../base/errors.ts";
import { type NextStep, nextStep } from "../../base/next-step.ts";
import { enqueueGoal } from "../../state/queue/enqueue.ts";
import { type Goal, isActive, isUnfinished } from "../../state/queue/goal.ts";
import { findPushedVersion, takesRevisions } from "../../state/queue/pull-requests.ts";
import { findLatestRevision, followRefreshes, listVersions } from "../../state/queue/revisions.ts";
import { mergeWithMarkers } from "../../workspace/git/merge.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { queueWithKeys } from "../daemon-client/handover.ts";
import { requireGoal } from "../goals/lookup.ts";
import type { GoalOptions } from "../goals/options.ts";
import { toGoalOptions } from "../goals/request.ts";
import { submitGoal } from "../goals/submit.ts";
import { asSubmitter } from "../goals/submitter.ts";
import { maskKeys, parseGoalText } from "../goals/text.ts";
import { loadConfirmedConfig } from "../project/sandbox-consent.ts";
import { snapshotProject } from "../project/snapshot.ts";
import { findChangeToMerge, findUnappliedParent, openGoalRepository, requireReadableChange } from "./change.ts";
import { awaitsReview } from "./review-state.ts";
import { buildRevision, inheritRequest, type RevisionPlan } from "./revision.ts";

/** Queues a goal that starts from a result, changes it as `given` asks, and then stands for both. */
export async function reviseGoal(
  app: App,
  caller: Caller,
  id: string,
  given: string,
  options: GoalOptions,
): Promise<Goal> {
  if (!given.trim()) throw new UserError('Say what to change, such as "use a constant for the limit".');
  const goal = await requireRevisable(app, caller, id);
  const text = maskKeys(app.paths, caller, goal.spec, parseGoalText(given));

  // Merged work is part of the project, so what follows it is a change of its own.
  const pushed = findPushedVersion(app.store, goal);
  if (goal.review?.action === "merged" || (pushed?.goalId === goal.id && pushed.status === "merged")) {
    const { until, check, ...request } = inheritRequest(goal, options);
    const inherited = toGoalOptions({ ...request, metric: undefined, until: [], check: [...until, ...check] });
    const after = { ...inherited, priority: options.priority ?? goal.priority, after: String(goal.id) };
    return submitGoal(app, { ...caller, folder: goal.project }, text, after, { revisesId: goal.id });
  }

  const { snapshot, revision } = goal.spec;
  const tree = await openGoalRepository(app.paths, caller, goal).resolveTree(goal.result?.commit ?? snapshot.commit);
  const start = { snapshot, tree, conflicts: [], branchTip: revision?.branchTip };
  return queueRevision(app, caller, goal, { ...start, kind: "change", text, note: text }, options);
}

/** Queues a goal that moves a result onto the user's files as they are now, or onto a branch of the remote. */
export async function refreshGoal(
  app: App,
  caller: Caller,
  id: string,
  { base, ...options }: GoalOptions & { base?: string },
): Promise<Goal> {
  const goal = await requireRevisable(app, caller, id);
  const commit = goal.result?.commit;
  if (!commit) throw new WrongStateError(`Goal ${goal.id} has an answer and no change, so there is nothing to move.`);
  if (goal.review?.action === "merged") throw new WrongStateError(`Goal ${goal.id} is merged already.`);

  const plan = base
    ? await (await import("./pull-request/start.ts")).moveOntoRemote(app, caller, goal, base)
    : await moveOntoFiles(app, caller, goal, commit);
  const tree = await openGoalRepository(app.paths, caller, goal).resolveTree(plan.snapshot.commit);
  if (plan.tree === tree && !plan.conflicts.length)
    throw new WrongStateError(
      `The change of goal ${goal.id} is in ${base ? `the remote's ${base}` : "your files"} already.`,
      [nextStep("To settle the goal", "discard", goal.id)],
    );
  return queueRevision(app, caller, goal, { ...plan, kind: "refresh", text: goal.text }, options);
}

async function moveOntoFiles(app: App, caller: Caller, goal: Goal, commit: string) {
  const parent = findUnappliedParent(app.store, goal);
  if (parent)
    throw new WrongStateError(`Goal ${goal.id} builds on goal ${parent}, which is not in your files.`, [
      nextStep("To take that one first", "apply", parent),
    ]);

  const repository = openGoalRepository(app.paths, caller, goal);
  const snapshot = await snapshotProject(app.paths, caller, repository);
  const change = await findChangeToMerge(app.store, repository, goal, { commit, onto: snapshot.commit });
  return { snapshot, ...(await mergeWithMarkers(repository, change, snapshot.commit)) };
}

/** A change has one line of versions, so only the latest can be revised, and by one goal at a time. */
async function requireRevisable(app: App, caller: Caller, id: string): Promise<Goal> {
  const { store } = app;
  const goal = followRefreshes(store, requireGoal(store, id));
  const refuse = (why: string, ...nextSteps: NextStep[]) => new WrongStateError(`Goal ${goal.id} ${why}.`, nextSteps);

  if (isActive(goal)) throw refuse(`is still ${goal.status}`, nextStep("To tell it something now", "note", goal.id));
  if (goal.status !== "done")
    throw refuse(`is ${goal.status}, not done`, nextStep("To go on, with or without a hint", "retry", goal.id));
  if (goal.pruned) throw refuse("was removed by garbage collection. Queue it anew");
  if (goal.reason === "already_met") throw refuse("changed nothing, because it was already met. Queue a new goal");
  if (goal.review?.action === "discarded") throw refuse("was discarded. Queue a new goal");

  const latest = findLatestRevision(store, goal);
  if (latest)
    throw refuse(
      `was revised by goal ${latest.id}`,
      nextStep("To go on from that one", "revise", latest.id),
      nextStep("To go back to this one", "discard", latest.id),
    );
  const unfinished = listVersions(store, goal).find(isUnfinished);
  if (unfinished)
    throw refuse(
      `is being revised by goal ${unfinished.id}, which is ${unfinished.status}`,
      nextStep("To tell that one something", "note", unfinished.id),
      nextStep("To stop it", "cancel", unfinished.id),
    );

  await requireReadableChange(openGoalRepository(app.paths, caller, goal), goal);
  // This records a merge that was done with git.
  await awaitsReview(app, caller, goal);
  return requireGoal(store, goal.id);
}

async function queueRevision(
  app: App,
  caller: Caller,
  goal: Goal,
  plan: RevisionPlan,
  options: GoalOptions,
): Promise<Goal> {
  const { paths, store } = app;
  const request = inheritRequest(goal, options);
  const pushed = findPushedVersion(store, goal);
  if (pushed && takesRevisions(pushed)) {
    // A move onto the user's own files adds nothing to the pull request. One that is followed gets every other revision.
    const isLocal = plan.kind === "refresh" && !plan.branchTip;
    request.pr = !isLocal && (request.pr || Boolean(pushed.following));
  }

  const shell = caller.isServer ? asSubmitter(caller, goal.spec) : caller;
  const config = await loadConfirmedConfig(paths, shell, goal.project, request);
  const revision = {
    ...buildRevision(store, goal, plan, { config, request }),
    priority: options.priority ?? goal.priority,
  };
  return requireGoal(store, await queueWithKeys(paths, caller, config, () => enqueueGoal(store, revision)));
}

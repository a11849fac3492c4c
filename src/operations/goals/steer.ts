import { extractPermission } from "../../attempt/validators/guard/goal-intent.ts";
import { listModelChoices } from "../../base/config/environment.ts";
import { WrongStateError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import { listBlockedFollowers } from "../../state/queue/chains.ts";
import { hasCheckpoints, readCheckpointsUnder } from "../../state/queue/checkpoints.ts";
import { type Goal, isActive, isPostponed, isUnfinished } from "../../state/queue/goal.ts";
import { liftPauses, resetRetryBudget } from "../../state/queue/pauses.ts";
import { listGoalNotes } from "../../state/queue/read.ts";
import { listVersions } from "../../state/queue/revisions.ts";
import { addNote, markCancelled, markQueuedAgain, setPriority } from "../../state/queue/user-actions.ts";
import type { Store } from "../../state/store/store.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { queueWithKeys } from "../daemon-client/handover.ts";
import { wakeDaemon } from "../daemon-client/lifecycle.ts";
import { confirmUnsandboxed } from "../project/sandbox-consent.ts";
import { snapshotProject } from "../project/snapshot.ts";
import { areReadOnly, requireReadOnly } from "../project/teams.ts";
import { openGoalRepository } from "../results/change.ts";
import { loadGoalConfig } from "./goal-config.ts";
import { requireGoal } from "./lookup.ts";
import { type GoalOptions, parsePriority, pickLimits } from "./options.ts";
import { toReviewFields } from "./request.ts";
import { asSubmitter } from "./submitter.ts";
import { maskKeys, parseMessage } from "./text.ts";

export async function cancelGoal(app: App, caller: Caller, id: string): Promise<Goal> {
  const goal = requireGoal(app.store, id);
  if (markCancelled(app.store, goal.id)) await wakeDaemon(app.paths);
  else caller.warn(`Goal ${goal.id} had ended already.`);
  return requireGoal(app.store, id);
}

/** Queues a goal again. It continues from its best work, with the caller's environment and the current settings. */
export async function retryGoal(
  app: App,
  caller: Caller,
  id: string,
  note: string | undefined,
  options: GoalOptions,
): Promise<Goal> {
  const { paths, store } = app;
  const goal = requireGoal(store, id);
  const refusal = () =>
    new WrongStateError(
      `Goal ${goal.id} is ${requireGoal(store, id).status}. Only a blocked, failed or cancelled goal can be retried, or one that waits for its provider or the daily cap.`,
    );
  if ((isActive(goal) && !isPostponed(goal)) || goal.status === "done") throw refusal();

  if (goal.pruned)
    throw new WrongStateError(`The work of goal ${goal.id} was removed by garbage collection. Queue it anew.`);

  // A change has one line of versions. This goal's work would replace that of the other.
  const other = listVersions(store, goal).findLast(
    (each) =>
      each.id > (goal.revisesId ?? Infinity) &&
      each.id !== goal.id &&
      (isUnfinished(each) || (each.status === "done" && each.review?.action !== "discarded")),
  );
  if (other)
    throw new WrongStateError(`Goal ${other.id} has taken the place of goal ${goal.id}, and is ${other.status}.`, [
      nextStep("To ask that one for the change", other.status === "done" ? "revise" : "note", other.id),
    ]);

  const text = note?.trim() && maskKeys(paths, caller, goal.spec, parseMessage(note, "note"));
  if (text && goal.spec.request.run) caller.warn(`Goal ${goal.id} runs a command, which reads no notes.`);
  const old = goal.spec.request;
  const granted = text && goal.reason === "question" ? extractPermission(goal.message, text) : undefined;
  const request = {
    ...old,
    model: options.model ?? old.model,
    mode: options.mode ?? old.mode,
    ...(options.review !== undefined && toReviewFields(options.review)),
    ...(granted && {
      granted: [...(old.granted ?? []), granted],
      grantedAt: [...(old.grantedAt ?? old.granted?.map(() => 0) ?? []), listGoalNotes(store, goal.id).length],
    }),
    allowEdit: [...old.allowEdit, ...(options.allowEdit ?? [])],
    limits: { ...old.limits, ...pickLimits(options) },
  };
  const shell = caller.isServer ? asSubmitter(caller, goal.spec) : caller;
  const config = await confirmUnsandboxed(
    paths,
    caller,
    goal.project,
    await loadGoalConfig(paths, shell, goal.project, request),
  );
  if (caller.isServer && !options.model) config.handover = goal.spec.handover;
  const teams = readGoalTeams(store, goal);
  if (await areReadOnly(goal.spec.teams, teams)) await requireReadOnly(config.teams, teams, "queue the goal anew");

  // A setup problem is often fixed in the project's own files, so a goal that has done no work yet gets a new snapshot.
  const isUnstarted =
    goal.reason === "setup" &&
    !goal.afterId &&
    !goal.scheduleId &&
    !goal.spec.revision &&
    !hasCheckpoints(store, goal.id);
  const snapshot = isUnstarted
    ? await snapshotProject(paths, caller, openGoalRepository(paths, caller, goal), request)
    : goal.spec.snapshot;
  const wasOnlyWaiting = goal.reason === "question" || goal.reason === "rate_limit";
  const round = goal.spec.round + (wasOnlyWaiting ? 0 : 1);
  const spec = { ...goal.spec, ...config, snapshot, request, round };

  const queue = () => {
    if (!markQueuedAgain(store, goal.id, spec)) throw refusal();
    if (text) addNote(store, goal.id, text);
    if (goal.reason === "rate_limit") liftPauses(store, listModelChoices(spec), Date.now());
    if (goal.reason === "error" || goal.reason === "setup") resetRetryBudget(store, listModelChoices(spec));
  };
  const followers = listBlockedFollowers(store, goal.id).map((follower) => requireGoal(store, follower).spec);
  await queueWithKeys(paths, caller, config, () => store.write(queue), { followers, keep: caller.isServer });
  return requireGoal(store, id);
}

/** The teams that a goal was routed to. Before routing, the team that the user named, if any. */
function readGoalTeams(store: Store, { id, spec: { request } }: Goal): string[] {
  const routed = readCheckpointsUnder(store, id, "teams")[""]?.at(-1) as string[] | undefined;
  return routed ?? (request.team ? [request.team] : []);
}

export function answerGoal(app: App, caller: Caller, id: string, text: string): Promise<Goal> {
  const goal = requireGoal(app.store, id);
  if (goal.reason !== "question" && goal.reason !== "no_progress")
    throw new WrongStateError(`Goal ${goal.id} has asked nothing.`, [
      nextStep("To see where it stands", "show", goal.id),
    ]);
  return retryGoal(app, caller, id, parseMessage(text, "answer"), {});
}

export function noteGoal(app: App, caller: Caller, id: string, text: string): Goal {
  const goal = requireGoal(app.store, id);
  if (!addNote(app.store, goal.id, maskKeys(app.paths, caller, goal.spec, parseMessage(text, "note")))) {
    const state =
      requireGoal(app.store, id).status === "done" ? "is done" : "has finished its work, so the note is too late";
    throw new WrongStateError(`Goal ${goal.id} ${state}.`, [nextStep("To change its result", "revise", goal.id)]);
  }
  if (goal.spec.request.run) caller.warn(`Goal ${goal.id} runs a command, which reads no notes.`);
  else if (!isActive(goal))
    caller.warn("The note is read after a retry.", [nextStep("To run it again", "retry", goal.id)]);
  return requireGoal(app.store, id);
}

export function prioritiseGoal(store: Store, id: string, priority: string): Goal {
  const goal = requireGoal(store, id);
  if (!setPriority(store, goal.id, parsePriority(priority)))
    throw new WrongStateError(`Goal ${goal.id} has ended, so it has no place in the queue.`);
  return requireGoal(store, id);
}

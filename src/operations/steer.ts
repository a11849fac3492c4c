import { modelsOf } from "../config/environment.ts";
import { WrongState } from "../config/user-error.ts";
import { checkpointsUnder, hasCheckpoints } from "../queue/checkpoints.ts";
import { type Goal, isActive, isPostponed } from "../queue/goal.ts";
import { blockedFollowers } from "../queue/handovers.ts";
import { liftPauses, renewPatience } from "../queue/pauses.ts";
import { addNote, cancel, queueAgain, setPriority } from "../queue/steer.ts";
import { permissionIn } from "../validators/guard/asked.ts";
import { type Caller, requireGoal, snapshotNow } from "./caller.ts";
import { circumstancesOf, queueWithKeys, withConsent } from "./circumstances.ts";
import { wakeDaemon } from "./daemon.ts";
import { type GoalOptions, limitsIn, parsePriority } from "./options.ts";
import { repositoryOf } from "./read.ts";
import { goalText, reviewChoice, withoutKeys } from "./submit.ts";
import { asSubmitter } from "./submitter.ts";
import { areReadOnly, requireReadOnly } from "./teams.ts";

export async function cancelGoal(caller: Caller, id: string): Promise<Goal> {
  const goal = requireGoal(caller, id);
  if (cancel(caller.store, goal.id)) await wakeDaemon(caller);
  else caller.warn(`Goal ${goal.id} had ended already.`);
  return requireGoal(caller, id);
}

/** Queues a goal again, to go on from its best work with this shell's environment and today's settings. */
export async function retryGoal(
  caller: Caller,
  id: string,
  note: string | undefined,
  options: GoalOptions,
): Promise<Goal> {
  const goal = requireGoal(caller, id);
  const refusal = () =>
    new WrongState(
      `Goal ${goal.id} is ${requireGoal(caller, id).status}. Only a blocked, failed or cancelled goal can be retried, or one that waits for its provider or the daily cap.`,
    );
  if ((isActive(goal) && !isPostponed(goal)) || goal.status === "done") throw refusal();

  if (goal.pruned) throw new WrongState(`The work of goal ${goal.id} went to \`goal gc\`. Queue it anew.`);

  const { store } = caller;
  const text = note?.trim() && withoutKeys(caller, goal.spec, goalText(note));
  const old = goal.spec.request;
  const granted = text && goal.reason === "question" ? permissionIn(goal.message, text) : undefined;
  const request = {
    ...old,
    model: options.model ?? old.model,
    mode: options.mode ?? old.mode,
    ...(options.review !== undefined && reviewChoice(options.review)),
    ...(granted && { granted: [...(old.granted ?? []), granted] }),
    allowEdit: [...old.allowEdit, ...(options.allowEdit ?? [])],
    limits: { ...old.limits, ...limitsIn(options) },
  };
  const shell = caller.isServer ? asSubmitter(caller, goal.spec) : caller;
  const circumstances = await withConsent(caller, goal.project, await circumstancesOf(shell, goal.project, request));
  if (caller.isServer && !options.model) circumstances.handover = goal.spec.handover;
  const teams = teamsOf(caller, goal);
  if (await areReadOnly(goal.spec.teams, teams))
    await requireReadOnly(circumstances.teams, teams, "queue the goal anew");

  // A set-up problem is often mended in the project's own files, and no work rests on the old snapshot yet.
  const isUnstarted = goal.reason === "setup" && !goal.afterId && !goal.scheduleId && !hasCheckpoints(store, goal.id);
  const snapshot = isUnstarted ? await snapshotNow(caller, repositoryOf(caller, goal), request) : goal.spec.snapshot;
  const wasOnlyWaiting = goal.reason === "question" || goal.reason === "rate_limit";
  const round = goal.spec.round + (wasOnlyWaiting ? 0 : 1);
  const spec = { ...goal.spec, ...circumstances, snapshot, request, round };

  const queue = () => {
    if (!queueAgain(store, goal.id, spec)) throw refusal();
    if (text) addNote(store, goal.id, text);
    if (goal.reason === "rate_limit") liftPauses(store, modelsOf(spec), Date.now());
    if (goal.reason === "error" || goal.reason === "setup") renewPatience(store, modelsOf(spec));
  };
  const followers = blockedFollowers(store, goal.id).map((follower) => requireGoal(caller, follower).spec);
  await queueWithKeys(caller, circumstances, () => store.write(queue), { followers, keep: caller.isServer });
  return requireGoal(caller, id);
}

/** The teams that a goal was routed to, or before that the one that it names. */
function teamsOf({ store }: Caller, { id, spec: { request } }: Goal): string[] {
  const routed = checkpointsUnder(store, id, "teams")[""]?.at(-1) as string[] | undefined;
  return routed ?? (request.team ? [request.team] : []);
}

export function answerGoal(caller: Caller, id: string, text: string): Promise<Goal> {
  const goal = requireGoal(caller, id);
  if (goal.reason !== "question" && goal.reason !== "no_progress")
    throw new WrongState(`Goal ${goal.id} has asked nothing. See: goal show ${goal.id}`);
  return retryGoal(caller, id, goalText(text), {});
}

export function noteGoal(caller: Caller, id: string, text: string): Goal {
  const goal = requireGoal(caller, id);
  if (!addNote(caller.store, goal.id, withoutKeys(caller, goal.spec, goalText(text)))) {
    const state =
      requireGoal(caller, id).status === "done" ? "is done" : "has finished its work, so the note is too late";
    throw new WrongState(`Goal ${goal.id} ${state}. To build on it: goal "<what else>" --after ${goal.id}`);
  }
  if (goal.spec.request.run) caller.warn(`Goal ${goal.id} runs a command, which reads no notes.`);
  else if (!isActive(goal)) caller.warn(`The note is read after: goal retry ${goal.id}`);
  return requireGoal(caller, id);
}

export function prioritiseGoal(caller: Caller, id: string, priority: string): Goal {
  const goal = requireGoal(caller, id);
  if (!setPriority(caller.store, goal.id, parsePriority(priority)))
    throw new WrongState(`Goal ${goal.id} has ended, so it has no place in the queue.`);
  return requireGoal(caller, id);
}

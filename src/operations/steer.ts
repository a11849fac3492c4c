import { UserError } from "../config/user-error.ts";
import { type Goal, isActive } from "../queue/goal.ts";
import { cancel, queueAgain } from "../queue/steer.ts";
import { type Caller, requireGoal } from "./caller.ts";
import { circumstancesOf, queueWithKeys, withConsent } from "./circumstances.ts";
import { wakeDaemon } from "./daemon.ts";
import { type GoalOptions, limitsIn } from "./options.ts";
import { goalText } from "./submit.ts";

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
    new UserError(
      `Goal ${goal.id} is ${requireGoal(caller, id).status}. Only a blocked, failed or cancelled goal can be retried.`,
    );
  if (isActive(goal) || goal.status === "done") throw refusal();

  const old = goal.spec.request;
  const request = {
    ...old,
    model: options.model ?? old.model,
    notes: note?.trim() ? [...old.notes, goalText(note)] : old.notes,
    allowEdit: [...old.allowEdit, ...(options.allowEdit ?? [])],
    limits: { ...old.limits, ...limitsIn(options) },
  };
  const circumstances = await withConsent(caller, goal.project, await circumstancesOf(caller, goal.project, request));
  const spec = { ...goal.spec, ...circumstances, request, round: goal.spec.round + 1 };

  if (!(await queueWithKeys(caller, circumstances, () => queueAgain(caller.store, goal.id, spec)))) throw refusal();
  return requireGoal(caller, id);
}

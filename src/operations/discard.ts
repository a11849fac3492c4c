import { existsSync } from "node:fs";
import { evictGoal } from "../cache/upkeep.ts";
import { WrongState } from "../config/user-error.ts";
import { type Goal, isActive } from "../queue/goal.ts";
import { recordReview } from "../queue/review.ts";
import { cancel } from "../queue/steer.ts";
import { deleteBranch } from "../workspace/branch.ts";
import { type Caller, requireGoal } from "./caller.ts";
import { wakeDaemon } from "./daemon.ts";
import { goalText, withoutKeys } from "./submit.ts";

export const canTeach = ({ spec: { request } }: Goal) => request.memory && !request.run;

/** Turns a result down and deletes its branch. The change itself stays readable. */
export async function discardGoal(caller: Caller, id: string, given: string | undefined): Promise<Goal> {
  const goal = requireGoal(caller, id);
  if (isActive(goal))
    throw new WrongState(`Goal ${goal.id} is still ${goal.status}. Stop it first with: goal cancel ${goal.id}`);
  const why = given?.trim() ? withoutKeys(caller, goal.spec, goalText(given)) : undefined;
  if (goal.review?.action === "applied")
    caller.warn(`The change of goal ${goal.id} stays in your files, and \`goal undo\` can no longer take it out.`);

  const { branch, commit } = goal.result ?? {};
  const kept =
    branch &&
    commit &&
    (existsSync(goal.project)
      ? await deleteBranch(goal.spec.project, { name: branch, commit }, caller.env)
      : `the project is no longer at ${goal.project}`);
  if (kept) caller.warn(`The branch ${branch} was kept, because ${kept}.`);

  const { store } = caller;
  store.write(() => {
    cancel(store, goal.id);
    evictGoal(store, goal.id);
    recordReview(store, goal.id, { action: "discarded", why });
  });
  // It may hold keys for the goal, or for its pull request.
  await wakeDaemon(caller);

  const isNews = goal.review?.action !== "discarded" || goal.review.why !== why;
  if (why && isNews && canTeach(goal))
    await (await import("./learn-from-discard.ts")).learnFromDiscard(caller, goal, why);
  return requireGoal(caller, id);
}

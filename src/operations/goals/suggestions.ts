import { NotFoundError, UserError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import type { Goal } from "../../state/queue/goal.ts";
import { listSuggestions } from "../../state/queue/suggestions.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { requireGoal } from "./lookup.ts";
import type { GoalOptions } from "./options.ts";
import { submitGoal } from "./submit.ts";

/** Queues a suggestion, named as in `12.1`, in its goal's project. Doing so again returns the same goal. */
export function submitSuggestion(
  app: App,
  caller: Caller,
  name: string,
  options: GoalOptions,
  note = "",
): Promise<Goal> {
  const [, id, number = "1"] = /^#?(\d+)(?:\.(\d+))?$/.exec(name.trim()) ?? [];
  if (!id)
    throw new UserError(`"${name}" names no suggestion. Write the goal's id and the suggestion's number, as in 12.1.`);

  const goal = requireGoal(app.store, id);
  const suggestion = listSuggestions(app.store, goal)[Number(number) - 1];
  if (!suggestion)
    throw new NotFoundError(`Goal ${goal.id} has no suggestion ${number}.`, [nextStep("To see them", "show", goal.id)]);
  const { text, key } = suggestion;
  // A model wrote the text, perhaps after reading a stranger's, so only the user's own note can permit things.
  const origin = { isFromAgent: true, notes: note.trim() ? [note] : [] };
  return submitGoal(app, { ...caller, folder: goal.project }, text, { key, ...options }, origin);
}

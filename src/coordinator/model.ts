import { type Ask, meteredModel } from "../agent/ask.ts";
import { Budget } from "../budgets/budget.ts";
import { recordCall, spendingOf } from "../budgets/spending.ts";
import { HOW_TO_SET_A_MODEL, type ModelChoice } from "../config/model-choice.ts";
import type { ModelError } from "../providers/model.ts";
import { openModel } from "../providers/open-model.ts";
import { type Ending, Halt } from "../queue/ending.ts";
import type { Assignment, Records } from "./records.ts";

/** The `ask` port. The SDK is loaded at the first question, so a goal that needs no model pays nothing for it. */
export function asker({ goal, store, secrets }: Assignment, { record, write }: Records): Ask {
  const { model: choice, limits } = goal.spec;
  const budget = new Budget(goal.id, limits, spendingOf(store, goal.id));
  let opened: Promise<Ask> | undefined;

  const open = async (chosen: ModelChoice) =>
    meteredModel(await openModel(chosen, secrets[chosen.keyVariable ?? ""]), {
      budget,
      record,
      book: (model, usage, alongside) =>
        write(() => {
          recordCall(store, goal.id, model, usage);
          alongside?.();
        }),
    });

  return async (question) => {
    if (!choice) throw noModel(goal.id, `The ${question.role} needs a model.`);
    opened ??= open(choice);
    return (await opened)(question);
  };
}

export const noModel = (id: number, situation: string) =>
  new Halt({
    status: "blocked",
    reason: "no_model",
    message: `${situation} ${HOW_TO_SET_A_MODEL}, then: goal retry ${id}`,
  });

/** A fault of the provider is never the attempt's: the goal goes on from the same step when it is queued again. */
export function endingOfFault(id: number, { fault, message }: ModelError): Ending {
  const advice = `${message} Then: goal retry ${id}`;
  if (fault === "credentials") return { status: "blocked", reason: "credentials", message: advice };
  return { status: "failed", reason: "error", message: advice };
}

import { NotFoundError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import type { Goal } from "../../state/queue/goal.ts";
import { findGoal } from "../../state/queue/read.ts";
import type { Store } from "../../state/store/store.ts";

/** Accepts `12` and `#12`. Any other text gives 0, which is never a row's id. */
export const parseId = (id: string | number) => Number(/^#?(\d{1,15})$/.exec(String(id).trim())?.[1] ?? 0);

export function requireGoal(store: Store, id: string | number): Goal {
  const goal = findGoal(store, parseId(id));
  if (!goal) throw new NotFoundError(`There is no goal ${id}.`, [nextStep("To see the ids", "list")]);
  return goal;
}

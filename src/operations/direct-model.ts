import { type Ask, meteredModel } from "../agent/ask.ts";
import { Budget } from "../budgets/budget.ts";
import { DailyBudget } from "../budgets/daily.ts";
import { openLedger } from "../budgets/ledger.ts";
import { spendingOf } from "../budgets/spending.ts";
import { loadExtensions } from "../extensions/load.ts";
import { openModel } from "../providers/open-model.ts";
import type { Goal } from "../queue/goal.ts";
import { appendEvent } from "../trace/log.ts";
import { redactorFor } from "../trace/redact.ts";
import type { Caller } from "./caller.ts";
import { allSecretsOf } from "./circumstances.ts";

/** A goal's model, asked by the command itself once the goal has ended. Calls count against that goal's caps. */
export async function modelOf(caller: Caller, { id, spec }: Goal, signal: AbortSignal): Promise<Ask | undefined> {
  if (!spec.model) return undefined;

  const { store } = caller;
  const secrets = await allSecretsOf(caller, spec);
  const redact = redactorFor(secrets);
  const { models } = await loadExtensions(spec.model.provider === "custom" ? spec.settings.modules : [], {}, signal);
  const model = await openModel(spec.model, secrets[spec.model.keyVariable ?? ""], models);

  return meteredModel(model, {
    budget: new Budget(id, spec.limits, spendingOf(store, id), new DailyBudget(store, spec.settings.dailyCost)),
    record: (event) => appendEvent(store, id, redact(event)),
    ledger: openLedger(store, id),
  });
}

import { type AskModel, createMeteredModel } from "../../agent/metered-model.ts";
import { loadExtensions } from "../../base/extensions/load.ts";
import { openModel } from "../../models/open-model.ts";
import { Budget } from "../../state/budgets/budget.ts";
import { DailyBudget } from "../../state/budgets/daily.ts";
import { openLedger } from "../../state/budgets/ledger.ts";
import { sumGoalSpending } from "../../state/budgets/spending.ts";
import type { Goal } from "../../state/queue/goal.ts";
import { appendEvent } from "../../state/trace/log.ts";
import { createEnvRedactor } from "../../state/trace/redact.ts";
import { recordTurn } from "../../state/trace/transcript.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { resolveSecrets } from "../goals/goal-config.ts";

/** Opens an ended goal's model in this process. Its calls count against that goal's caps. */
export async function openGoalModel(
  app: App,
  caller: Caller,
  { id, spec }: Goal,
  signal: AbortSignal,
): Promise<AskModel | undefined> {
  if (!spec.model) return undefined;

  const { paths, store } = app;
  const secrets = await resolveSecrets(paths, caller, spec);
  const redact = createEnvRedactor(secrets);
  const { models } = await loadExtensions(spec.model.provider === "custom" ? spec.settings.modules : [], {}, signal);
  const model = await openModel(spec.model, secrets, models);

  const ask = createMeteredModel(model, {
    budget: new Budget(id, spec.limits, sumGoalSpending(store, id), new DailyBudget(store, spec.settings.dailyCost)),
    record: (event) => appendEvent(store, id, redact(event)),
    ledger: openLedger(store, id),
  });
  return (request) =>
    ask({
      ...request,
      keep(reply) {
        recordTurn(store, id, { request, reply, model: model.spec }, redact);
        request.keep(reply);
      },
    });
}

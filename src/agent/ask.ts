import type { Budget } from "../budgets/budget.ts";
import { Forecast } from "../budgets/forecast.ts";
import type { CloseCall, Ledger } from "../budgets/ledger.ts";
import { type Model, ModelError, type ModelReply, type ModelRequest, type Usage } from "../providers/model.ts";
import { estimateTokens } from "../providers/tokens.ts";
import { abandonedUsage } from "../providers/usage.ts";
import type { Event } from "../trace/event.ts";

export interface Question extends Omit<ModelRequest, "maxOutputTokens"> {
  role: string;
  /** In place of the goal's own. */
  model?: string;
  /** The attempt that asks, and a name for the asker's files. Without an attempt, a reply is never cached. */
  attempt?: string;
  files?: string;
  signal: AbortSignal;
  /** Called in the transaction that books the reply, so that no crash can leave it paid for but lost. */
  keep(reply: ModelReply): void;
}

export type Ask = (question: Question) => Promise<ModelReply>;

export interface Meter {
  budget: Budget;
  record(event: Event): void;
  ledger: Ledger;
}

const FULL = 0.9;

/** The only way to a model: every call is reserved against the caps, booked and logged. */
export function meteredModel(model: Model, { budget, record, ledger }: Meter): Ask {
  const forecast = new Forecast(model);

  return async ({ role, system, messages, tools, signal, keep }) => {
    const request = { system, messages, tools };
    signal.throwIfAborted();
    const estimate = estimateTokens(request);
    // A first request is sent regardless: it cannot be made smaller, and the estimate may be wrong.
    const room = model.contextWindow && model.contextWindow - Math.min(model.maxOutputTokens, model.contextWindow / 4);
    if (room && estimate > room * FULL && request.messages.some(({ role }) => role === "assistant")) {
      throw new ModelError("context_full", `The conversation no longer fits the window of ${model.spec}.`);
    }

    const worst = forecast.worstCase(request);
    const { maxOutputTokens, settle } = await budget.reserve(model, worst);
    const limited = { ...request, maxOutputTokens };
    // A provider may finish, and bill, a reply that nobody reads any more.
    const atWorst = (usage: Usage) => (usage.abandoned ? { ...usage, assumedUsd: worst.cost(maxOutputTokens) } : usage);
    const started = performance.now();
    let usedSoFar = abandonedUsage(limited, model);
    let close: CloseCall | undefined;
    let reply: ModelReply;

    try {
      signal.throwIfAborted();
      record({ type: "model.started", role, model: model.spec });
      close = ledger({ role, model: model.spec, ifLost: atWorst(usedSoFar) });
      reply = await model.complete(limited, signal, (usage) => {
        usedSoFar = usage;
      });
    } catch (error) {
      const used = error instanceof ModelError ? error.usage : close && signal.aborted ? usedSoFar : undefined;
      const usage = used && atWorst(used);
      settle(usage);
      close?.(usage);
      throw error;
    }

    const { usage, message } = reply;
    forecast.learn(request, usage);
    settle(usage);
    close(usage, () => {
      record({
        type: "model.replied",
        role,
        text: message.text,
        usage,
        durationMs: Math.round(performance.now() - started),
      });
      keep(reply);
    });
    return reply;
  };
}

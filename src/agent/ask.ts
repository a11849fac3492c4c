import type { Budget } from "../budgets/budget.ts";
import { type Model, ModelError, type ModelReply, type ModelRequest, type Usage } from "../providers/model.ts";
import { estimateTokens } from "../providers/tokens.ts";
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
  /** Stores a call's usage, and does `alongside` in the same transaction. */
  book(role: string, usage: Usage, alongside?: () => void): void;
}

// Ordinary code has about four bytes to a token; digits and other scripts have half that.
const ESTIMATE_MARGIN = 2;
const FULL = 0.9;

/** The only way to a model: every call is reserved against the caps, booked and logged. */
export function meteredModel(model: Model, { budget, record, book }: Meter): Ask {
  return async ({ role, system, messages, tools, signal, keep }) => {
    const request = { system, messages, tools };
    signal.throwIfAborted();
    const estimate = estimateTokens(request);
    // A first request is sent regardless: it cannot be made smaller, and the estimate may be wrong.
    const room = model.contextWindow && model.contextWindow - Math.min(model.maxOutputTokens, model.contextWindow / 4);
    if (room && estimate > room * FULL && request.messages.some(({ role }) => role === "assistant")) {
      throw new ModelError("context_full", `The conversation no longer fits the window of ${model.spec}.`);
    }

    const { maxOutputTokens, settle } = await budget.reserve(model, estimate * ESTIMATE_MARGIN);
    const started = performance.now();
    const call = async () => {
      record({ type: "model.started", role, model: model.spec });
      return model.complete({ ...request, maxOutputTokens }, signal);
    };

    const reply = await call().catch((error: unknown) => {
      const usage = error instanceof ModelError ? error.usage : undefined;
      settle(usage);
      if (usage) book(role, usage);
      throw error;
    });

    const { usage, message } = reply;
    settle(usage);
    book(role, usage, () => {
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

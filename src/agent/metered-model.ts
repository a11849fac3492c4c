import { type Model, ModelError, type ModelReply, type ModelRequest, type Usage } from "../models/model.ts";
import { estimateTokens } from "../models/tokens.ts";
import { computeAbandonedUsage } from "../models/usage.ts";
import type { Budget } from "../state/budgets/budget.ts";
import { CostForecast } from "../state/budgets/forecast.ts";
import type { CloseCall, Ledger } from "../state/budgets/ledger.ts";
import type { Event } from "../state/trace/event.ts";
import { countOldTokens } from "./compaction.ts";
import { ReplyLimit } from "./reply-limit.ts";

export interface AgentRequest extends Omit<ModelRequest, "maxOutputTokens"> {
  role: string;
  /** Set if an agent asks for a team. Its role is then often named after the team. */
  team?: string;
  /** The model to ask instead of the goal's. */
  model?: string;
  /**
   * `attempt` names the attempt that asks, and `files` identifies the state of its files. The reply cache uses both,
   * and skips a request that has no attempt.
   */
  attempt?: string;
  files?: string;
  signal: AbortSignal;
  /** Saves the reply, in the transaction that records its cost. So a crash cannot lose a reply that was paid for. */
  keep(reply: ModelReply): void;
}

export type AskModel = (request: AgentRequest) => Promise<ModelReply>;

interface MeterDeps {
  budget: Budget;
  record(event: Event): void;
  ledger: Ledger;
}

const MAX_WINDOW_SHARE = 0.9;
/** A compaction loses detail and the prompt cache. To avoid a higher price, it must be able to remove this share. */
const MIN_REMOVABLE_SHARE = 0.25;

/** Wraps a model so that each call reserves its worst-case cost from the budget, and is then billed and logged. */
export function createMeteredModel(model: Model, { budget, record, ledger }: MeterDeps): AskModel {
  const forecast = new CostForecast(model);
  const replyLimit = new ReplyLimit(model);

  return async function ask(asked): Promise<ModelReply> {
    const { role, system, messages, tools, longCache, signal, keep } = asked;
    const request = { system, messages, tools, ...(longCache && { longCache }) };
    signal.throwIfAborted();
    assertFitsWindow(model, request);

    const worstCase = forecast.worstCase(request);
    assertBelowLongPromptRate(model, request, worstCase.inputTokens);
    const wanted = { ...model, maxOutputTokens: replyLimit.forPrompt(worstCase.inputTokens) };
    const { maxOutputTokens, settle } = await budget.reserve(wanted, worstCase);
    const limited = { ...request, maxOutputTokens };
    // A provider may still finish and bill an abandoned reply, so such a call counts at its worst-case cost.
    const assumeWorstIfAbandoned = (usage: Usage) =>
      usage.abandoned ? { ...usage, assumedUsd: worstCase.cost(maxOutputTokens) } : usage;
    const started = performance.now();
    let usedSoFar = computeAbandonedUsage(limited, model);
    let closeCall: CloseCall | undefined;
    let reply: ModelReply;

    try {
      signal.throwIfAborted();
      record({ type: "model.started", role, model: model.spec });
      closeCall = ledger({ role, model: model.spec, ifLost: assumeWorstIfAbandoned(usedSoFar) });
      reply = await model.complete(limited, signal, (usage) => {
        usedSoFar = usage;
      });
    } catch (error) {
      const used = error instanceof ModelError ? error.usage : closeCall && signal.aborted ? usedSoFar : undefined;
      const usage = used && assumeWorstIfAbandoned(used);
      settle(usage);
      closeCall?.(usage);
      if (!replyLimit.lowerAfterError(error, maxOutputTokens, worstCase.inputTokens)) throw error;

      record({
        type: "model.failed",
        model: model.spec,
        why: `It refused a reply limit of ${maxOutputTokens} tokens.`,
      });
      return ask(asked);
    }

    const { usage, message } = reply;
    if (reply.stop === "cut_off") replyLimit.raiseAfterCutOff(maxOutputTokens);
    forecast.learn(request, usage);
    settle(usage);
    closeCall(usage, () => {
      const durationMs = Math.round(performance.now() - started);
      record({ type: "model.replied", role, text: message.text, usage, durationMs });
      keep(reply);
    });
    return reply;
  };
}

/** Throws `context_full` before a prompt is billed at a higher rate, but only if compacting the history would help. */
function assertBelowLongPromptRate(
  { spec, longPromptTokens }: Model,
  request: Omit<ModelRequest, "maxOutputTokens">,
  inputTokens: number,
): void {
  if (!longPromptTokens || inputTokens <= longPromptTokens) return;

  if (countOldTokens(request.messages) > estimateTokens(request) * MIN_REMOVABLE_SHARE)
    throw new ModelError("context_full", `The conversation has reached the length at which ${spec} costs more.`);
}

/** Throws `context_full` shortly before the provider would, so that the agent compacts its history in time. */
function assertFitsWindow(
  { spec, contextWindow, maxOutputTokens }: Model,
  request: Omit<ModelRequest, "maxOutputTokens">,
): void {
  // The first request is always sent, because it cannot be compacted and the estimate may be too high.
  if (!contextWindow || !request.messages.some(({ role }) => role === "assistant")) return;

  const inputLimit = contextWindow - Math.min(maxOutputTokens, contextWindow / 4);
  if (estimateTokens(request) > inputLimit * MAX_WINDOW_SHARE)
    throw new ModelError("context_full", `The conversation no longer fits the window of ${spec}.`);
}

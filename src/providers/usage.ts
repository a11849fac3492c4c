import type { Draft } from "./adapter.ts";
import type { Counts, ModelRequest, Usage } from "./model.ts";
import type { Prices } from "./prices.ts";
import { estimateTokens, tokensIn } from "./tokens.ts";

/** The provider's counts where it gave them, and estimates for the rest, so that a token cap always holds. */
export function usageOf(draft: Draft, request: ModelRequest, prices: Pick<Prices, "cost">): Usage {
  const input = whole(draft.counts?.inputTokens);
  const output = whole(draft.counts?.outputTokens);
  const written = tokensIn(draft.reasoning + draft.text + draft.calls.map((call) => call.name + call.json).join(""));
  // A broken stream has counted only the start of its output.
  const outputCounted = draft.stop !== undefined && (output > 0 || written === 0);

  const inputTokens = input || estimateTokens(request);
  const cacheReadTokens = Math.min(whole(draft.counts?.cacheReadTokens), inputTokens);
  const counts: Counts = {
    inputTokens,
    outputTokens: outputCounted ? output : Math.max(output, written),
    cacheReadTokens,
    cacheWriteTokens: Math.min(whole(draft.counts?.cacheWriteTokens), inputTokens - cacheReadTokens),
  };

  const cost = prices.cost({ ...counts, billedUsd: draft.counts?.billedUsd });
  const thinkingTokens = draft.counts?.thinkingTokens;
  return { ...counts, ...(thinkingTokens && { thinkingTokens }), ...cost, estimated: input === 0 || !outputCounted };
}

export const hasBegun = ({ counts, text, reasoning, calls }: Draft) =>
  Boolean(counts || text || reasoning || calls.length > 0);

/** The usage of a call that was left before its reply ended. Without a draft, nothing of the reply is known. */
export function abandonedUsage(request: ModelRequest, prices: Pick<Prices, "cost">, draft = emptyDraft()): Usage {
  return { ...usageOf(draft, request, prices), abandoned: true, unanswered: !hasBegun(draft) };
}

export const emptyDraft = (): Draft => ({ text: "", reasoning: "", calls: [] });

/** Compatible servers send nulls, zeros and -1 for what they did not count. */
function whole(count: unknown): number {
  return typeof count === "number" && count > 0 ? Math.ceil(count) : 0;
}

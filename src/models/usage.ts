import type { PartialReply } from "./adapter.ts";
import type { ModelRequest, TokenCounts, Usage } from "./model.ts";
import type { Prices } from "./prices.ts";
import { estimateTextTokens, estimateTokens } from "./tokens.ts";

/** Uses the provider's counts where it gave them and estimates the rest, so that token limits always apply. */
export function computeUsage(reply: PartialReply, request: ModelRequest, prices: Pick<Prices, "cost">): Usage {
  const input = toCount(reply.counts?.inputTokens);
  const output = toCount(reply.counts?.outputTokens);
  const written = estimateTextTokens(
    reply.reasoning + reply.text + reply.calls.map((call) => call.name + call.json).join(""),
  );
  // The output count of a broken stream is too low, because it was reported at the start.
  const outputCounted = reply.stop !== undefined && (output > 0 || written === 0);

  const inputTokens = input || estimateTokens(request);
  const cacheReadTokens = Math.min(toCount(reply.counts?.cacheReadTokens), inputTokens);
  const counts: TokenCounts = {
    inputTokens,
    outputTokens: outputCounted ? output : Math.max(output, written),
    cacheReadTokens,
    cacheWriteTokens: Math.min(toCount(reply.counts?.cacheWriteTokens), inputTokens - cacheReadTokens),
  };

  // A gateway may not say how long it keeps what it wrote. It is then assumed to have done as it was asked.
  const longWrites = reply.counts?.longCacheWriteTokens ?? (request.longCache ? counts.cacheWriteTokens : 0);
  const longCacheWriteTokens = Math.min(toCount(longWrites), counts.cacheWriteTokens);
  const cost = prices.cost({ ...counts, longCacheWriteTokens, billedUsd: reply.counts?.billedUsd });
  const thinkingTokens = reply.counts?.thinkingTokens;
  return { ...counts, ...(thinkingTokens && { thinkingTokens }), ...cost, estimated: input === 0 || !outputCounted };
}

export const hasReplyBegun = ({ counts, text, reasoning, calls }: PartialReply) =>
  Boolean(counts || text || reasoning || calls.length > 0);

/** The usage of a call that goald stopped waiting for. `reply` is what had arrived by then. */
export function computeAbandonedUsage(
  request: ModelRequest,
  prices: Pick<Prices, "cost">,
  reply = createEmptyReply(),
): Usage {
  return { ...computeUsage(reply, request, prices), abandoned: true, unanswered: !hasReplyBegun(reply) };
}

export const createEmptyReply = (): PartialReply => ({ text: "", reasoning: "", calls: [] });

/** Compatible servers send nulls, zeros and -1 for what they did not count. */
function toCount(count: unknown): number {
  return typeof count === "number" && count > 0 ? Math.ceil(count) : 0;
}

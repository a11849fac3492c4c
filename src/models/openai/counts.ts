import type OpenAI from "openai";
import type { Endpoint } from "../endpoint.ts";
import type { TokenCounts } from "../model.ts";

/** What OpenRouter and xAI add to the usage. */
interface BillingFields {
  cost?: unknown;
  is_byok?: unknown;
  cost_details?: { upstream_inference_cost?: unknown } | null;
  cost_in_usd_ticks?: unknown;
}

type ChatUsage = OpenAI.CompletionUsage & BillingFields & { prompt_cache_hit_tokens?: number };

const XAI_TICKS_PER_USD = 1e10;

export function readChatCounts(usage: ChatUsage, endpoint: Endpoint): TokenCounts {
  const { prompt_tokens: input, completion_tokens: output, total_tokens: total } = usage;
  return {
    inputTokens: input,
    ...readOutputCounts({ input, output, total, reasoning: usage.completion_tokens_details?.reasoning_tokens }),
    cacheReadTokens: usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0,
    cacheWriteTokens: usage.prompt_tokens_details?.cache_write_tokens ?? 0,
    billedUsd: readBilledAmount(usage, endpoint),
  };
}

export function readResponsesCounts(
  usage: OpenAI.Responses.ResponseUsage & BillingFields,
  endpoint: Endpoint,
): TokenCounts {
  const { input_tokens: input, output_tokens: output, total_tokens: total } = usage;
  return {
    inputTokens: input,
    ...readOutputCounts({ input, output, total, reasoning: usage.output_tokens_details?.reasoning_tokens }),
    cacheReadTokens: usage.input_tokens_details?.cached_tokens ?? 0,
    cacheWriteTokens: usage.input_tokens_details?.cache_write_tokens ?? 0,
    billedUsd: readBilledAmount(usage, endpoint),
  };
}

/** OpenAI counts thinking inside the output. Gemini and Grok bill it as output too, but add it only to the total. */
function readOutputCounts(counted: Partial<Record<"input" | "output" | "total" | "reasoning", number | null>>) {
  const output = counted.output ?? 0;
  const reasoning = counted.reasoning ?? 0;
  const restOfTotal = counted.input && counted.total ? counted.total - counted.input - output : 0;
  // If the total is no help, a reasoning count above the output count shows that it was counted separately.
  const thinkingTokens = restOfTotal > 0 ? restOfTotal : reasoning > output ? reasoning : 0;
  return { outputTokens: output + thinkingTokens, thinkingTokens };
}

function readBilledAmount(bill: BillingFields, { service }: Endpoint): number | undefined {
  if (isAmount(bill.cost_in_usd_ticks)) return bill.cost_in_usd_ticks / XAI_TICKS_PER_USD;

  // Only OpenRouter's `cost` is known to be in USD. The field `is_byok` identifies OpenRouter behind a gateway.
  const isOpenRouter = service === "openrouter" || typeof bill.is_byok === "boolean";
  if (!isOpenRouter || !isAmount(bill.cost)) return undefined;

  // With the user's own key, `cost` is only OpenRouter's fee. Otherwise it includes the upstream cost.
  const upstream = bill.cost_details?.upstream_inference_cost;
  const usesOwnKey = bill.is_byok ?? (isAmount(upstream) && upstream > bill.cost);
  if (!usesOwnKey) return bill.cost;
  return isAmount(upstream) && upstream > 0 ? bill.cost + upstream : undefined;
}

const isAmount = (value: unknown): value is number => typeof value === "number" && value >= 0;

import type { PriceOptions } from "@pydantic/genai-prices";
import type { TokenCounts } from "./model.ts";

/** The cost of a call in USD. */
export type CostFunction = (counts: TokenCounts, at: Date) => number;

export interface PriceListing {
  contextWindow?: number;
  /** The size of prompt above which a higher rate applies. */
  longPromptTokens?: number;
  computeCost: CostFunction;
}

/**
 * Finds a model in the bundled price data, without using the network. The host's own prices come first, because one id
 * costs different amounts at different hosts. Then come the model's maker, AWS and OpenRouter.
 */
export async function findPriceListing(baseUrl: string, id: string): Promise<PriceListing | undefined> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const lists: PriceOptions[] = [{ providerApiUrl: baseUrl }, {}, { providerId: "aws" }, { providerId: "openrouter" }];

  for (const name of listIdVariants(id)) {
    for (const list of lists) {
      const found = calcPrice({}, name, list);
      // An entry without prices would come out as free.
      if (found?.model_price.input_mtok === undefined) continue;

      const computeCost: CostFunction = (counts, timestamp) => {
        const usage = {
          input_tokens: counts.inputTokens,
          output_tokens: counts.outputTokens,
          cache_read_tokens: counts.cacheReadTokens,
          cache_write_tokens: counts.cacheWriteTokens,
        };
        const priced = calcPrice(usage, name, { ...list, timestamp });
        if (!priced) throw new Error(`The price data lost ${name}.`);
        return priced.total_price;
      };
      const { input_mtok: inputPrice } = found.model_price;
      const dearer =
        typeof inputPrice === "number" ? [] : inputPrice.tiers.filter(({ price }) => price > inputPrice.base);
      const longPromptTokens = dearer.length > 0 ? Math.min(...dearer.map(({ start }) => start)) : undefined;
      return { contextWindow: found.model.context_window, longPromptTokens, computeCost };
    }
  }
  return undefined;
}

/** The id, then the id without each leading `gateway/` or `vendor.` in turn, then without Vertex's `@version`. */
function listIdVariants(id: string): string[] {
  const shorter = id.replace(/^([^/]*\/|[a-z-]+\.(?=[a-z]))/i, "");
  const next = shorter === id ? id.replace(/@[^@]*$/, "") : shorter;
  return next === id || !next ? [id] : [id, ...listIdVariants(next)];
}

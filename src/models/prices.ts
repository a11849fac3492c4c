import { ASSUMED_PRICE, isSelfHosted } from "../base/config/billing.ts";
import type { ModelChoice } from "../base/config/model-choice.ts";
import type { Model } from "./model.ts";
import { type CostFunction, findPriceListing, type PriceListing } from "./price-list.ts";

export type Prices = Pick<Model, "contextWindow" | "longPromptTokens" | "isPriceAssumed" | "cost" | "worstCost">;

/** Anthropic and OpenAI both charge this multiple of the input price for a cache write. */
const CACHE_WRITE_FACTOR = 1.25;
/** Anthropic charges this multiple for a write to the one-hour cache. */
const LONG_CACHE_WRITE_FACTOR = 2;
/** Vertex and OpenAI charge this multiple for their newer models at an address that keeps data in one region. */
const REGIONAL_FACTOR = 1.1;
const HOUR_MS = 60 * 60_000;

export async function findPrices(choice: ModelChoice & { baseUrl: string }): Promise<Prices> {
  // Ollama's models share their names with hosted ones, but not their prices or windows.
  const listing = choice.provider === "ollama" ? undefined : await findPriceListing(choice.baseUrl, choice.id);
  if (!listing || !isRegional(choice)) return resolvePrices(choice, listing);

  const computeCost: CostFunction = (counts, at) => listing.computeCost(counts, at) * REGIONAL_FACTOR;
  return resolvePrices(choice, { ...listing, computeCost });
}

/** Bedrock is left out, because its ids name the region and the price list has those. */
const isRegional = ({ cloud, baseUrl }: ModelChoice & { baseUrl: string }) =>
  cloud?.name === "vertex" ? cloud.region !== "global" : new URL(baseUrl).hostname.endsWith(".api.openai.com");

/** Prefers the price in the settings, then the amount that the provider billed, and then the listed price. */
export function resolvePrices(choice: ModelChoice, listing?: PriceListing): Prices {
  const known = choice.price ? toCostFunction(choice.price) : listing?.computeCost;
  const isPriceAssumed = !known && !isSelfHosted(choice);
  const computeCost = withLongCache(known ?? toCostFunction(isPriceAssumed ? ASSUMED_PRICE : { input: 0, output: 0 }));

  return {
    contextWindow: listing?.contextWindow ?? null,
    // A user who sets the window wants all of it, and a price from the settings has one rate.
    longPromptTokens: choice.contextWindow || choice.price ? null : (listing?.longPromptTokens ?? null),
    isPriceAssumed,
    cost(counts) {
      if (!choice.price && counts.billedUsd !== undefined) return { costUsd: counts.billedUsd };

      const amount = computeCost(counts, new Date());
      if (known) return { costUsd: amount };
      return isPriceAssumed ? { costUsd: null, assumedUsd: amount } : { costUsd: null };
    },
    worstCost: (input, output, longCache = false) => computeWorstCost(computeCost, input, output, longCache),
  };
}

function toCostFunction(price: NonNullable<ModelChoice["price"]>): CostFunction {
  const { input, output, cacheRead = input, cacheWrite = input * CACHE_WRITE_FACTOR } = price;

  return ({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }) => {
    const uncached = inputTokens - cacheReadTokens - cacheWriteTokens;
    const prompt = uncached * input + cacheReadTokens * cacheRead + cacheWriteTokens * cacheWrite;
    return (prompt + outputTokens * output) / 1e6;
  };
}

/** Prices one-hour cache writes from the input price, because the settings and some hosts' lists have no rate for them. */
function withLongCache(computeCost: CostFunction): CostFunction {
  return (counts, at) => {
    const { inputTokens, cacheWriteTokens, longCacheWriteTokens: long } = counts;
    if (!long) return computeCost(counts, at);

    const perToken =
      computeCost({ inputTokens, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 }, at) / inputTokens;
    const asUncached = computeCost({ ...counts, cacheWriteTokens: cacheWriteTokens - long }, at);
    return asUncached + long * perToken * (LONG_CACHE_WRITE_FACTOR - 1);
  };
}

/** The highest cost for any use of the prompt cache, including at a peak rate that starts within the hour. */
function computeWorstCost(computeCost: CostFunction, input: number, output: number, longCache: boolean): number {
  const inputTokens = Math.ceil(input);
  const uncached = { inputTokens, outputTokens: Math.ceil(output), cacheReadTokens: 0, cacheWriteTokens: 0 };
  const cases = [
    uncached,
    { ...uncached, cacheWriteTokens: inputTokens, longCacheWriteTokens: longCache ? inputTokens : 0 },
    { ...uncached, cacheReadTokens: inputTokens },
  ];
  const times = [new Date(), new Date(Date.now() + HOUR_MS)];

  return Math.max(...cases.flatMap((counts) => times.map((at) => computeCost(counts, at))));
}

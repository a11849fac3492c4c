import type { ModelChoice } from "../config/model-choice.ts";
import type { Counts } from "./adapter.ts";
import type { Endpoint } from "./endpoint.ts";

export interface Prices {
  /** The price data knows this too. */
  contextWindow: number | null;
  cost(counts: Counts): number | null;
  worstCost(inputTokens: number, outputTokens: number): number | null;
}

type Tariff = (counts: Counts, at: Date) => number;

/** What both vendors that charge for a cache write ask for it. */
const CACHE_WRITE_FACTOR = 1.25;
const HOUR_MS = 60 * 60_000;

export async function findPrices(endpoint: Endpoint): Promise<Prices> {
  const listed = endpoint.local ? undefined : await lookUp(endpoint);
  const tariff = endpoint.price ? statedTariff(endpoint.price) : listed?.tariff;

  return {
    contextWindow: listed?.contextWindow ?? null,
    cost(counts) {
      if (!endpoint.price && counts.billedUsd !== undefined) return counts.billedUsd;
      return tariff?.(counts, new Date()) ?? null;
    },
    worstCost: (inputTokens, outputTokens) => (tariff ? dearest(tariff, inputTokens, outputTokens) : null),
  };
}

function statedTariff(price: NonNullable<ModelChoice["price"]>): Tariff {
  const { input, output, cacheRead = input, cacheWrite = input * CACHE_WRITE_FACTOR } = price;

  return ({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }) => {
    const uncached = inputTokens - cacheReadTokens - cacheWriteTokens;
    const prompt = uncached * input + cacheReadTokens * cacheRead + cacheWriteTokens * cacheWrite;
    return (prompt + outputTokens * output) / 1e6;
  };
}

/** By address, because the same id costs something else at another host. The data is bundled: nothing is fetched. */
async function lookUp({ baseUrl, id }: Endpoint): Promise<{ contextWindow?: number; tariff?: Tariff } | undefined> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const found = calcPrice({}, id, { providerApiUrl: baseUrl });
  if (!found) return undefined;

  const tariff: Tariff = (counts, timestamp) => {
    const usage = {
      input_tokens: counts.inputTokens,
      output_tokens: counts.outputTokens,
      cache_read_tokens: counts.cacheReadTokens,
      cache_write_tokens: counts.cacheWriteTokens,
    };
    const priced = calcPrice(usage, id, { providerApiUrl: baseUrl, timestamp });
    if (!priced) throw new Error(`The price data lost ${id}.`);
    return priced.total_price;
  };

  // An entry without prices would come out as free.
  const hasPrices = found.model_price.input_mtok !== undefined;
  return { contextWindow: found.model.context_window, tariff: hasPrices ? tariff : undefined };
}

/** However the prompt is cached, and even if peak hours begin while the call runs. */
function dearest(tariff: Tariff, input: number, output: number): number {
  const inputTokens = Math.ceil(input);
  const uncached = { inputTokens, outputTokens: Math.ceil(output), cacheReadTokens: 0, cacheWriteTokens: 0 };
  const cases = [
    uncached,
    { ...uncached, cacheWriteTokens: inputTokens },
    { ...uncached, cacheReadTokens: inputTokens },
  ];
  const times = [new Date(), new Date(Date.now() + HOUR_MS)];

  return Math.max(...cases.flatMap((counts) => times.map((at) => tariff(counts, at))));
}

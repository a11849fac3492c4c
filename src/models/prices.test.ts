import { expect, onTestFinished, test, vi } from "vitest";
import { connect, modelChoice } from "../../test/support/model-server/connect.ts";
import { say } from "../../test/support/model-server/index.ts";
import { resolveEndpoint } from "./endpoint.ts";
import { findPrices } from "./prices.ts";

const pricesOf = (api, settings) => findPrices(resolveEndpoint(modelChoice(api, settings), { TEST_KEY: "key" }));
const counts = (inputTokens, cacheReadTokens = 0, cacheWriteTokens = 0) => ({
  inputTokens,
  outputTokens: 1000,
  cacheReadTokens,
  cacheWriteTokens,
});

test("knows the price and window of a hosted model", async () => {
  const prices = await pricesOf("anthropic", { id: "claude-haiku-4-5" });

  expect(prices.contextWindow).toBe(200_000);
  expect(prices.cost(counts(10_000, 6000, 3000)).costUsd).toBeCloseTo((1000 + 600 + 3750 + 5000) / 1e6, 9);
});

test.each([
  [{ id: "claude-haiku-4-5", cloud: { name: "vertex", region: "global" } }, 1],
  [{ id: "claude-haiku-4-5", cloud: { name: "vertex", region: "us-east5" } }, 1.1],
  [{ id: "gpt-5.6-terra" }, 2],
  [{ id: "gpt-5.6-terra", baseUrl: "https://eu.api.openai.com/v1" }, 2.2],
  [{ id: "gpt-5.6-terra", baseUrl: "https://eu.api.openai.com/v1", price: { input: 3, output: 9 } }, 3],
])("a region's surcharge is added only to a listed price: %j costs %d", async (settings, perMillion) => {
  const prices = await pricesOf("chat", settings);
  expect(prices.cost({ ...counts(1000), outputTokens: 0 }).costUsd).toBeCloseTo(perMillion / 1000, 9);
});

const LOOPBACK = "http://127.0.0.1:1/v1";

test.each([
  ["claude-sonnet-4-5", 3],
  ["anthropic/claude-sonnet-4.5", 3],
  ["vertex_ai/claude-sonnet-4-5@20250929", 3],
  ["claude-opus-5-5@default", 4],
  ["publishers/google/models/gemini-2.5-pro", 1.25],
  ["us.anthropic.claude-sonnet-4-5-20250929-v1:0", 3.3],
  ["bedrock/global.anthropic.claude-opus-4-6-v1", 5],
  ["arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-sonnet-4-5-20250929-v1:0", 3.3],
  ["team/openai/gpt-4o", 2.5],
  ["xai/grok-4", 3],
])("prices %s at any address", async (id, perMillion) => {
  for (const baseUrl of [LOOPBACK, "https://gateway.example/v1"]) {
    const prices = await pricesOf("chat", { id, baseUrl });
    expect(prices.cost({ ...counts(1000), outputTokens: 0 })).toEqual({
      costUsd: expect.closeTo(perMillion / 1000, 9),
    });
  }
});

test.each([
  ["a model newer than the data", { id: "gpt-99" }],
  ["an entry without prices", { id: "moderation" }],
  ["a remote server without a key", { baseUrl: "https://gateway.example/v1", keyVariable: null }],
  ["a local server that takes a key", { baseUrl: LOOPBACK }],
  ["a closed model on a local server", { id: "claude-opus-99", baseUrl: LOOPBACK, keyVariable: null }],
])("assumes a high price, and reports none, for %s", async (_, settings) => {
  const prices = await pricesOf("chat", settings);

  expect(prices.cost(counts(1000))).toEqual({ costUsd: null, assumedUsd: 0.09 });
  expect(prices.worstCost(1000, 1000)).toBeGreaterThanOrEqual(0.09);
});

test.each([
  ["Ollama, whatever the model's name", { provider: "ollama", id: "deepseek-r1", keyVariable: null }, null],
  ["a local server without a key", { keyVariable: null }, null],
  ["a price of 0", { id: "gpt-4o", price: { input: 0, output: 0 } }, 0],
])("counts nothing for %s", async (_, settings, costUsd) => {
  const prices = await pricesOf("chat", { baseUrl: LOOPBACK, ...settings });
  expect([prices.cost(counts(1000)), prices.worstCost(1000, 1000)]).toEqual([{ costUsd }, 0]);
});

test.each([
  ["anthropic", { id: "claude-sonnet-4-5" }],
  ["responses", { id: "gpt-5.6-terra" }],
  ["chat", { price: { input: 1, output: 2 } }],
  ["chat", { price: { input: 1, output: 2, cacheRead: 3, cacheWrite: 0 } }],
])("no call costs more than the worst cost: %s %j", async (api, settings) => {
  const prices = await pricesOf(api, settings);

  for (const size of [1000, 200_000, 200_002, 400_000]) {
    const splits = [counts(size), counts(size, size), counts(size, 0, size), counts(size, size / 2, size / 2)];
    expect(Math.max(...splits.map((split) => prices.cost(split).costUsd))).toBeLessThanOrEqual(
      prices.worstCost(size, 1000),
    );
  }
});

test("the worst cost allows for peak hours that are about to begin", async () => {
  const prices = await pricesOf("chat", { id: "deepseek-flash", baseUrl: "https://api.deepseek.com" });
  onTestFinished(() => void vi.useRealTimers());

  vi.setSystemTime("2026-12-01T00:59:00Z");
  const worst = prices.worstCost(1000, 1000);
  vi.setSystemTime("2026-12-01T01:01:00Z");

  expect(prices.cost(counts(1000)).costUsd).toBeLessThanOrEqual(worst);
});

test.each([
  ["OpenRouter's bill", { provider: "openrouter" }, 0.5],
  ["the stated price over OpenRouter's bill", { provider: "openrouter", price: { input: 1, output: 0 } }, 0.0001],
  ["no other server's bill", {}, null],
])("uses %s", async (_, settings, cost) => {
  const { complete } = await connect("chat", [say("Hi.", { usage: { input: 100, cost: 0.5 } })], settings);
  expect((await complete()).usage.costUsd).toBe(cost);
});

const upstream = { cost_details: { upstream_inference_cost: 2 } };

test.each([
  ["the fee and the upstream cost with the user's own key", { cost: 0.1, is_byok: true, ...upstream }, 2.1],
  ["the upstream cost once without it", { cost: 2, is_byok: false, ...upstream }, 2],
  ["the listed price when only the fee is reported", { cost: 0, is_byok: true }, 0.00045],
  ["xAI's bill", { cost_in_usd_ticks: 5e9 }, 0.5],
])("records %s", async (_, usageFields, cost) => {
  const reply = say("Hi.", { usage: { input: 100 }, usageFields });
  const { complete } = await connect("chat", [reply], { provider: "openrouter", id: "openai/gpt-4o" });
  expect((await complete()).usage.costUsd).toBeCloseTo(cost, 9);
});

test.each([
  ["Gemini", { total_tokens: 620 }, 520],
  ["Grok", { total_tokens: 130, completion_tokens_details: { reasoning_tokens: 10 } }, 30],
  ["OpenAI", { completion_tokens_details: { reasoning_tokens: 10 } }, 20],
])("counts thinking once, as %s reports it", async (_, usageFields, outputTokens) => {
  const { complete } = await connect("chat", [say("Hi.", { usage: { input: 100 }, usageFields })]);
  expect((await complete()).usage.outputTokens).toBe(outputTokens);
});

test.each([
  ["the list", { id: "claude-sonnet-5-5" }, 4],
  ["a list that has no rate for it", { id: "anthropic/claude-sonnet-5.5", baseUrl: "https://openrouter.ai/api/v1" }, 4],
  ["the settings", { price: { input: 3, output: 15 } }, 6],
])("reserves for the one-hour cache with a price from %s", async (_, settings, perMillion) => {
  const prices = await pricesOf("chat", settings);
  expect(prices.worstCost(10_000, 0, true)).toBeCloseTo(perMillion / 100, 9);
});

import { expect, onTestFinished, test, vi } from "vitest";
import { choiceOf, connect } from "../../test/support/model-server/connect.ts";
import { say } from "../../test/support/model-server/index.ts";
import { describeEndpoint } from "./endpoint.ts";
import { findPrices } from "./prices.ts";

const pricesOf = (api, settings) => findPrices(describeEndpoint(choiceOf(api, settings), "key"));
const counts = (inputTokens, cacheReadTokens = 0, cacheWriteTokens = 0) => ({
  inputTokens,
  outputTokens: 1000,
  cacheReadTokens,
  cacheWriteTokens,
});

test("knows the price and window of a hosted model", async () => {
  const prices = await pricesOf("anthropic", { id: "claude-haiku-4-5" });

  expect(prices.contextWindow).toBe(200_000);
  expect(prices.cost(counts(10_000, 6000, 3000))).toBeCloseTo((1000 + 600 + 3750 + 5000) / 1e6, 9);
});

test.each([
  ["an unknown model", { id: "no-such-model" }],
  ["a known id on a local server", { id: "gpt-4o", baseUrl: "http://127.0.0.1:1/v1" }],
  ["a known id at an unknown host", { id: "gpt-4o", baseUrl: "https://gateway.example/v1" }],
  ["an entry without prices", { id: "moderation" }],
])("gives null, not zero, for %s", async (_, settings) => {
  const prices = await pricesOf("chat", settings);
  expect([prices.cost(counts(1000)), prices.worstCost(1000, 1000)]).toEqual([null, null]);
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
    expect(Math.max(...splits.map(prices.cost))).toBeLessThanOrEqual(prices.worstCost(size, 1000));
  }
});

test("the worst cost allows for peak hours that are about to begin", async () => {
  const prices = await pricesOf("chat", { id: "deepseek-flash", baseUrl: "https://api.deepseek.com" });
  onTestFinished(() => void vi.useRealTimers());

  vi.setSystemTime("2026-12-01T00:59:00Z");
  const worst = prices.worstCost(1000, 1000);
  vi.setSystemTime("2026-12-01T01:01:00Z");

  expect(prices.cost(counts(1000))).toBeLessThanOrEqual(worst);
});

test.each([
  ["OpenRouter's bill", { provider: "openrouter" }, 0.5],
  ["the stated price over OpenRouter's bill", { provider: "openrouter", price: { input: 1, output: 0 } }, 0.0001],
  ["no other server's bill", {}, null],
])("takes %s", async (_, settings, cost) => {
  const { complete } = await connect("chat", [say("Hi.", { usage: { input: 100, cost: 0.5 } })], settings);
  expect((await complete()).usage.costUsd).toBe(cost);
});

import { expect, test } from "vitest";
import { CostForecast } from "./forecast.ts";

const forecastFor = (spec) => new CostForecast({ spec, worstCost: (input, output) => input + output });
const promptOf = (...texts) => ({ system: "", tools: [], messages: texts.map((text) => ({ role: "user", text })) });
const usageOf = (inputTokens, more) => ({ inputTokens, outputTokens: 0, costUsd: null, estimated: false, ...more });
const LONG = "word ".repeat(8000);

test("a conversation's next prompt is the provider's count of the last, plus a bound on what is new", () => {
  const forecast = forecastFor("test/model");
  forecast.learn(promptOf(LONG), usageOf(8000));

  expect(forecast.worstCase(promptOf(LONG, "1".repeat(100))).inputTokens).toBeCloseTo(8100, -2);
  expect(forecast.worstCase(promptOf("another start", LONG)).inputTokens).toBeGreaterThan(13_000);
});

test("an estimate is not taken for the provider's count", () => {
  const forecast = forecastFor("test/model");
  forecast.learn(promptOf(LONG), usageOf(8000, { estimated: true }));

  expect(forecast.worstCase(promptOf(LONG)).inputTokens).toBeGreaterThan(13_000);
});

test("a provider that counts more tokens, or bills more, than expected raises later reservations", () => {
  const forecast = forecastFor("test/model");
  forecast.learn(promptOf(LONG), usageOf(20_000, { costUsd: 40_000 }));

  expect(forecast.worstCase(promptOf(LONG, LONG)).cost(0)).toBeGreaterThanOrEqual(80_000);
});

test("thinking that the reply's limit does not cover is reserved beside it", () => {
  const forecast = forecastFor("xai/grok-4");
  expect(forecast.worstCase(promptOf()).cost(100)).toBe(4196);

  forecast.learn(promptOf("hi"), usageOf(1, { thinkingTokens: 10_000 }));
  expect(forecast.worstCase(promptOf()).cost(100)).toBe(15_100);
});

import { expect, test } from "vitest";
import { modelChoice } from "../../test/support/model-server/connect.ts";
import { chooseModel } from "../base/config/model-choice.ts";
import { resolveEndpoint } from "./endpoint.ts";
import { openModel } from "./open-model.ts";

test.each([
  ["anthropic", null, undefined],
  ["responses", null, " "],
  ["chat", "https://openrouter.ai/api/v1", undefined],
  ["chat", "http://127.0.0.1:1/v1", "two\nlines"],
])("names the variable when %s at %s has the key %j", async (api, baseUrl, key) => {
  await expect(openModel(modelChoice(api, { baseUrl }), { TEST_KEY: key })).rejects.toMatchObject({
    fault: "credentials",
    message: expect.stringContaining("TEST_KEY"),
  });
});

test.each([
  [{}, null, 16_384],
  [{ id: "gpt-4o" }, 128_000, 16_384],
  [{ id: "gpt-5-chat-latest", contextWindow: 128_000 }, 128_000, 16_384],
  [{ id: "deepseek-flash", baseUrl: "https://api.deepseek.com" }, 1_000_000, 64_000],
  [{ id: "anthropic/claude-sonnet-5.5", baseUrl: "https://openrouter.ai/api/v1" }, 1_000_000, 64_000],
  [{ id: "gpt-5.6-terra", baseUrl: "http://localhost:1/v1" }, 1_050_000, 64_000],
  [{ id: "claude-opus-4-1" }, 200_000, 32_000],
  [{ id: "gpt-4" }, 8192, 2048],
  [{ id: "gpt-4", contextWindow: 4000, maxOutputTokens: 3000 }, 4000, 3000],
  [{ baseUrl: "http://localhost:1/v1" }, null, 8192],
])("fits the output cap to %j", async (settings, contextWindow, maxOutputTokens) => {
  expect(await openModel(modelChoice("chat", settings), { TEST_KEY: "key" })).toMatchObject({
    contextWindow,
    maxOutputTokens,
  });
});

test.each([
  "ANTHROPIC_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "OPENAI_API_KEY",
  "OPENROUTER_API_KEY",
  "GEMINI_API_KEY",
  "DEEPSEEK_API_KEY",
])("the default for %s has a price, a window and room to reason", async (name) => {
  const model = await openModel(chooseModel(undefined, { models: {}, providers: {} }, { [name]: "key" }), {
    [name]: "key",
  });

  expect(model.worstCost(1000, 1000)).toBeGreaterThan(0);
  expect(model.contextWindow).toBeGreaterThan(100_000);
  expect(model.maxOutputTokens).toBe(64_000);
});

test.each([
  ["127.0.0.1", 30],
  ["[::1]", 30],
  ["192.168.1.20", 30],
  ["gpu-box", 30],
  ["10.models.example", 5],
])("waits on %s for %i minutes", (host, minutes) => {
  const endpoint = resolveEndpoint(modelChoice("chat", { baseUrl: `http://${host}/v1` }), {});
  expect(endpoint.stallTimeout).toBe(minutes * 60_000);
});

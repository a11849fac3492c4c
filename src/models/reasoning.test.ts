import { describe, expect, test } from "vitest";
import { connect, USER_MESSAGE, withToolResults } from "../../test/support/model-server/connect.ts";
import { call, httpError } from "../../test/support/model-server/index.ts";

const ROOMY = { maxOutputTokens: 32_000 };
const budget = (budget_tokens) => ({ type: "enabled", budget_tokens });
const THINKS = call("list_files", {}, { reasoning: "hm" });

describe("Claude", () => {
  test.each([
    ["claude-sonnet-5-5", undefined, undefined, undefined],
    ["claude-sonnet-5-5", "high", { type: "adaptive" }, "high"],
    ["claude-opus-4-8", undefined, { type: "adaptive" }, undefined],
    ["global.anthropic.claude-opus-4-6-v1", "low", { type: "adaptive" }, "low"],
    ["claude-opus-4-6", "none", undefined, undefined],
    ["claude-opus-4-5@20251101", "medium", budget(8000), "medium"],
    ["claude-haiku-4-5", "low", budget(2048), undefined],
    ["claude-sonnet-4-5@20250929", undefined, budget(16_000), undefined],
    ["claude-sonnet-4-20250514", "max", budget(16_000), undefined],
    ["claude-3-5-haiku-latest", undefined, undefined, undefined],
  ])("%s with the effort %s gets the thinking %j and the effort %s", async (id, effort, thinking, sent) => {
    const { server, complete } = await connect("anthropic", [], { id, effort });

    await complete(undefined, ROOMY);

    const { body } = server.requests[0];
    expect([body.thinking, body.output_config?.effort]).toEqual([thinking, sent]);
  });

  test("4.5 thinks between tool calls, also after old output was cut", async () => {
    const { server, complete } = await connect("anthropic", () => THINKS, { id: "claude-sonnet-4-5" });
    const history = [USER_MESSAGE];
    for (const _ of [1, 2]) history.push(...withToolResults((await complete(history, ROOMY)).message));

    await complete(history.with(2, { ...history[2], text: "cut" }), ROOMY);

    const { body, headers } = server.requests[2];
    expect([body.thinking, headers["anthropic-beta"]]).toEqual([budget(16_000), "interleaved-thinking-2025-05-14"]);
    expect(body.messages[3].content[0].type).toBe("thinking");
  });

  test("4.5 does not think when it takes over another model's calls, or has no room to", async () => {
    const { server, complete } = await connect("anthropic", [], { id: "claude-sonnet-4-5" });
    const foreign = { role: "assistant", text: "", calls: [{ id: "a", name: "list_files", args: {} }] };

    await complete([USER_MESSAGE, ...withToolResults(foreign)], ROOMY);
    await complete(undefined, { maxOutputTokens: 1024 });

    expect(server.requests.map(({ body }) => body.thinking)).toEqual([undefined, undefined]);
  });

  test("4 is asked to think through OpenRouter", async () => {
    const { server, complete } = await connect("chat", [], { provider: "openrouter", id: "anthropic/claude-opus-4.8" });
    await complete(undefined, ROOMY);
    expect(server.requests[0].body.reasoning).toEqual({ enabled: true });
  });
});

describe("a new OpenAI model behind a gateway", () => {
  const settings = { id: "gpt-5.6-terra", fallbackApi: "chat" };

  test("goes through Chat Completions from then on if the gateway has no Responses", async () => {
    const script = ({ api }) => (api === "responses" ? httpError(404, "not_found") : THINKS);
    const { server, complete } = await connect("responses", script, settings);

    await complete([USER_MESSAGE, ...withToolResults((await complete()).message)]);

    expect(server.requests.map(({ api }) => api)).toEqual(["responses", "chat", "chat"]);
  });

  test("keeps to Responses once that has answered", async () => {
    const { server, complete } = await connect("responses", [THINKS, httpError(404, "not_found")], settings);

    await complete();
    await expect(complete()).rejects.toMatchObject({ fault: "rejected" });

    expect(server.requests.map(({ api }) => api)).toEqual(["responses", "responses"]);
  });
});

// Bodies for the hosted services are only built here, never sent.
import { describe, expect, test } from "vitest";
import {
  connect,
  modelChoice,
  modelRequest,
  USER_MESSAGE,
  withToolResults,
} from "../../test/support/model-server/connect.ts";
import { call, calls, say } from "../../test/support/model-server/index.ts";
import { buildMessagesRequest } from "./anthropic/messages-request.ts";
import { resolveEndpoint } from "./endpoint.ts";
import { buildChatRequest } from "./openai/chat-request.ts";
import { buildResponsesRequest } from "./openai/responses-request.ts";

const endpointOf = (api, settings) => resolveEndpoint(modelChoice(api, settings), { TEST_KEY: "key" });
const turn = (id) => withToolResults({ role: "assistant", text: "", calls: [{ id, name: "list_files", args: {} }] });
const marked = (value) => JSON.stringify(value).includes("cache_control");

describe("Anthropic", () => {
  const bodyOf = (settings, messages) =>
    buildMessagesRequest(modelRequest(messages), endpointOf("anthropic", settings)).body;

  test("gets cache marks on the system text and where this request and the last one end", () => {
    const body = bodyOf({}, [USER_MESSAGE, ...turn("a"), ...turn("b")]);

    expect(marked(body.system)).toBe(true);
    expect(body.messages.map(marked)).toEqual([false, false, true, false, true]);
  });

  test("says why it refused", async () => {
    const { complete } = await connect("anthropic", [
      say("First, I", { refusal: true, explanation: "It is malware." }),
    ]);
    expect(await complete()).toMatchObject({ stop: "refused", message: { text: "It is malware." } });
  });
});

describe("OpenAI", () => {
  test.each([
    ["responses", buildResponsesRequest],
    ["chat", buildChatRequest],
  ])("is the only service that gets a cache key through %s, the same on every turn", (api, build) => {
    const keyOf = (settings, messages) => build(modelRequest(messages), endpointOf(api, settings)).prompt_cache_key;

    expect(keyOf({})).toMatch(/^\w{32}$/);
    expect(keyOf({}, [USER_MESSAGE, ...turn("a")])).toBe(keyOf({}));
    expect(keyOf({ baseUrl: "http://127.0.0.1:1/v1" })).toBeUndefined();
  });

  test.each([
    ["gpt-5.6-terra", { max_completion_tokens: 1000, reasoning_effort: "none" }],
    ["qwen3:8b", { max_tokens: 1000 }],
  ])("%s takes tools through Chat Completions with %j", async (id, fields) => {
    const { server, complete } = await connect("chat", [], { id });

    await complete();

    const { max_tokens, max_completion_tokens, reasoning_effort } = server.requests[0].body;
    expect({ max_tokens, max_completion_tokens, reasoning_effort }).toEqual(fields);
  });
});

test("DeepSeek gets reasoning_content on every turn", async () => {
  const settings = { provider: "deepseek", id: "deepseek-flash" };
  const { server, complete } = await connect("chat", [call("list_files", {}, { reasoning: "hm" })], settings);

  await complete([USER_MESSAGE, ...withToolResults((await complete()).message), ...turn("foreign")]);

  const turns = server.requests[1].body.messages.filter((message) => message.role === "assistant");
  expect(turns.map((message) => message.reasoning_content)).toEqual(["hm", ""]);
});

test("OpenRouter gets its reasoning details back whole, its own effort field, and cache marks for Claude", async () => {
  const text = { type: "reasoning.text", index: 0 };
  const sealed = { type: "reasoning.encrypted", index: 1, data: "abc" };
  const pieces = [{ ...text, text: "one " }, { ...text, text: "two" }, { ...text, signature: "signed" }, sealed];
  const reply = calls(call("list_files"), { deltas: pieces.map((piece) => ({ reasoning_details: [piece] })) });
  const settings = { provider: "openrouter", id: "anthropic/claude-sonnet-5.5", effort: "low" };
  const { server, complete } = await connect("chat", [reply], settings);

  await complete([USER_MESSAGE, ...withToolResults((await complete()).message)]);

  const { messages, reasoning } = server.requests[1].body;
  expect(messages[2].reasoning_details).toEqual([{ ...text, text: "one two", signature: "signed" }, sealed]);
  expect(messages.map(marked)).toEqual([true, false, false, true]);
  expect(reasoning).toEqual({ effort: "low" });
});

test.each([
  ["no unsigned thinking of Claude's", [{ type: "reasoning.text", format: "anthropic-claude-v1", text: "cut" }]],
  ["an empty list of details", []],
])("OpenRouter gets back %s", async (_, details) => {
  const reply = call("list_files", {}, { deltas: [{ reasoning: "cut", reasoning_details: details }] });
  const { server, complete } = await connect("chat", [reply], { provider: "openrouter" });

  await complete([USER_MESSAGE, ...withToolResults((await complete()).message)]);

  const { reasoning, reasoning_details } = server.requests[1].body.messages[2];
  expect([reasoning, reasoning_details]).toEqual([undefined, []]);
});

test("Gemini gets its signature back on the call that had it", async () => {
  const extra_content = { google: { thought_signature: "signed" } };
  const named = { function: { name: "list_files", arguments: "{}" } };
  const deltas = [{ tool_calls: [{ id: "a", ...named, extra_content }] }, { tool_calls: [{ id: "b", ...named }] }];
  const { server, complete } = await connect("chat", [{ deltas }]);

  const stored = JSON.stringify((await complete()).message);
  await complete([USER_MESSAGE, ...withToolResults(JSON.parse(stored))]);

  const sent = server.requests[1].body.messages[2].tool_calls;
  expect(sent.map((each) => each.extra_content)).toEqual([extra_content, undefined]);
});

test.each([
  [{ object: "error", message: "Over the maximum context length" }],
  [[{ error: { code: 400, message: "Over the maximum context length" } }]],
  [{ detail: "Over the maximum context length" }],
])("an error with the body %j is understood", async (body) => {
  const { complete } = await connect("chat", [{ error: { status: 400, body } }]);
  await expect(complete()).rejects.toMatchObject({ fault: "context_full" });
});

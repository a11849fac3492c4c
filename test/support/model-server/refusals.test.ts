// The conformance suite proves something only if this server refuses what the services refuse.
import { describe, expect, test } from "vitest";
import { connect, USER_MESSAGE, withToolResults } from "./connect.ts";
import { call, say } from "./index.ts";

const PATHS = { anthropic: "messages", responses: "responses", chat: "chat/completions" };
const mark = { type: "text", text: "marked", cache_control: { type: "ephemeral" } };

/** Builds a valid follow-up request with reasoning, a tool call and its result. Then breaks it and sends it again. */
async function expectRefusal(api, id, damage, words, status = 400) {
  const { server, complete } = await connect(api, [call("read_file", { path: "a" }, { reasoning: "hm" })], { id });
  await complete([USER_MESSAGE, ...withToolResults((await complete()).message)]);

  const { body } = server.requests[1];
  damage(body);
  const response = await fetch(`${server.url}/v1/${PATHS[api]}`, { method: "POST", body: JSON.stringify(body) });

  expect(response.status).toBe(status);
  expect((await response.json()).error.message).toContain(words);
  expect(server.violations.splice(0)).toEqual([expect.stringContaining(words)]);
}

const set = (target, fields) => Object.assign(target, fields);

describe("Anthropic Messages", () => {
  test.each([
    ["without `tool_result`", (body) => body.messages[2].content.unshift({ type: "text", text: "first" })],
    ["unexpected `tool_use_id`", (body) => set(body.messages[2].content[0], { tool_use_id: "other" })],
    ["tool_use.id", (body) => set(body.messages[1].content[1], { id: "a:b" })],
    ["non-whitespace", (body) => body.messages[2].content.push({ type: "text", text: " " })],
    ["first message", (body) => body.messages.shift()],
    ["prefill", (body) => body.messages.push({ role: "assistant", content: "So" })],
    ["temperature", (body) => set(body, { temperature: 1 })],
    ["max_tokens", (body) => delete body.max_tokens],
    ["maximum of 4", (body) => body.messages[2].content.push(mark, mark)],
    ["tools.name", (body) => set(body.tools[0], { name: "a.b" })],
    ["Invalid `signature`", (body) => set(body.messages[1].content[0], { thinking: "changed" })],
    ["2020-12", (body) => set(body.tools[0].input_schema.properties, { at: { type: "array", items: [{}, {}] } })],
    ["bound to", (body) => body.messages[1].content.unshift({ type: "text", text: "before the thinking" })],
    ["different conversation", (body) => set(body.system[0], { text: "It is Tuesday." })],
    ["surrogate", (body) => set(body.messages[2].content[0], { content: "😀".slice(0, 1) })],
  ])("refuses with %s", (words, damage) => expectRefusal("anthropic", "claude", damage, words));

  const thinks = (budget_tokens) => ({ max_tokens: 4000, thinking: { type: "enabled", budget_tokens } });
  test.each([
    ["adaptive thinking is not", (body) => set(body, { thinking: { type: "adaptive" } })],
    ["effort parameter", (body) => set(body, { output_config: { effort: "low" } })],
    ["equal to 1024", (body) => set(body, thinks(500))],
    ["must be greater than `thinking", (body) => set(body, thinks(4000))],
    ["must start with a thinking block", (body) => set(body, thinks(2000)).messages[1].content.shift()],
    ["maximum allowed", (body) => set(body, { max_tokens: 128_000 })],
    ["must not come after", (body) => set(body.messages[2].content[0].cache_control, { ttl: "1h" })],
  ])("refuses for Claude 4.5 with %s", (words, damage) =>
    expectRefusal("anthropic", "claude-sonnet-4-5", damage, words),
  );

  test("lets the oldest or the newest thinking be left out, but none between", async () => {
    const { server, complete } = await connect("anthropic", ({ turn }) =>
      call("list_files", {}, { reasoning: `${turn}` }),
    );
    const history = [USER_MESSAGE];
    for (let turn = 0; turn < 4; turn++) history.push(...withToolResults((await complete(history)).message));

    const statusWithout = async (index) => {
      const body = structuredClone(server.requests[3].body);
      body.messages[index].content.shift();
      return (await fetch(`${server.url}/v1/messages`, { method: "POST", body: JSON.stringify(body) })).status;
    };

    expect(await Promise.all([1, 3, 5].map(statusWithout))).toEqual([200, 400, 200]);
    expect(server.violations.splice(0)).toEqual([expect.stringContaining("different conversation")]);
  });
});

describe("Responses", () => {
  test.each([
    ["No tool output", (body) => body.input.pop()],
    ["No tool call", (body) => body.input.splice(1, 2)],
    ["required 'reasoning' item", (body) => body.input.splice(1, 1)],
    ["required following item", (body) => body.input.splice(2)],
    ["not persisted", (body) => delete body.input[1].encrypted_content, 404],
    ["strict", (body) => delete body.tools[0].strict],
    ["missing items", (body) => set(body.tools[0].parameters.properties, { all: { type: "array" } })],
    ["top_p", (body) => set(body, { top_p: 1 })],
  ])("refuses with %s", (words, damage, status) => expectRefusal("responses", "gpt-5", damage, words, status));
});

describe("Chat Completions", () => {
  test.each([
    ["must be followed", (body) => body.messages.splice(3, 0, { role: "user", content: "between" })],
    ["must be a response", (body) => body.messages.splice(2, 1)],
    ["empty array", (body) => set(body.messages[2], { tool_calls: [] })],
    ["arguments", (body) => set(body.messages[2].tool_calls[0].function, { arguments: "{" })],
    ["Invalid 'name'", (body) => set(body.tools[0].function, { name: "a".repeat(65) })],
    ["max_tokens", (body) => set(body, { model: "o3" })],
    ["reasoning_content", (body) => delete body.messages[2].reasoning_content],
  ])("refuses with %s", (words, damage) => expectRefusal("chat", "deepseek-flash", damage, words));

  const rename = (id) => (body) => [
    set(body.messages[2].tool_calls[0], { id }),
    set(body.messages[3], { tool_call_id: id }),
  ];
  test.each([
    ["gemini-3.8-flash", "thought_signature", (body) => delete body.messages[2].tool_calls[0].extra_content],
    ["gpt-4o", "maximum length 40", rename("a".repeat(41))],
    ["gpt-5.6-terra", "does not support 'none'", (body) => set(body, { model: "gpt-6-astra" })],
    ["mistral-large", "length of 9", rename("call_1")],
    ["mistral-large", "after role 'tool'", (body) => body.messages.push({ role: "user", content: "Hurry." })],
  ])("refuses for %s with %s", (id, words, damage) => expectRefusal("chat", id, damage, words));
});

test("a script runs in order, ends in Done, and can be replaced", async () => {
  const { server, complete } = await connect("chat", [say("One.")]);
  const text = async () => (await complete()).message.text;

  expect([await text(), await text()]).toEqual(["One.", "Done."]);
  server.script = async ({ tools }) => say(tools[0]);
  expect(await text()).toBe("read_file");
  expect(await server.nextRequest()).toBe(server.requests[0]);
});

// A conversation can move between models, and each vendor refuses something in what the others write.
import { expect, test } from "vitest";
import { connect, USER_MESSAGE, withToolResults } from "../../test/support/model-server/connect.ts";
import { call, calls, say } from "../../test/support/model-server/index.ts";

const SIGNED_ID = `call_1__thought__${"c2lnbmVk+/".repeat(20)}`;
const withId = (id) => ({ calls: [{ id, name: "list_files", args: {} }] });
const sentCalls = ({ body }) => body.messages.flatMap((message) => message.tool_calls ?? []);

/** A history of one step by this model, as it is read back from the database. */
async function historyFrom(api, id, reply) {
  const { message } = await (await connect(api, [reply], { id })).complete();
  return [USER_MESSAGE, ...withToolResults(JSON.parse(JSON.stringify(message)))];
}

test("Gemini takes over another model's calls with a stand-in for the first one's signature", async () => {
  const history = await historyFrom("anthropic", "claude", calls(call("list_files"), call("list_files")));
  const { server, complete } = await connect("chat", [], { id: "gemini-3.8-flash" });

  await complete(history);

  const signatures = sentCalls(server.requests[0]).map((each) => each.extra_content?.google.thought_signature);
  expect(signatures).toEqual(["skip_thought_signature_validator", undefined]);
});

test.each([
  ["gemini-3.8-flash", SIGNED_ID],
  ["kimi-k2", "functions.list_files:0"],
])("%s gets back the irregular id that it wrote", async (id, callId) => {
  const history = await historyFrom("chat", id, withId(callId));
  const { server, complete } = await connect("chat", [], { id });

  await complete(history);

  expect(sentCalls(server.requests[0])[0].id).toBe(callId);
});

test.each([
  ["chat", "gpt-4o", "gemini-3.8-flash"],
  ["chat", "gpt-4o", "gpt-4o"],
  ["responses", "gpt-5", "gemini-3.8-flash"],
  ["anthropic", "claude", "gemini-3.8-flash"],
])("through %s, %s gets a short id for a long one from %s", async (api, id, author) => {
  const history = await historyFrom("chat", author, withId(SIGNED_ID));
  const { server, complete } = await connect(api, [], { id });

  await complete(history);

  expect(server.requests[0].text).not.toContain("__thought__");
});

test("an irregular id that a server repeats is given back only once", async () => {
  const { server, complete } = await connect("chat", () => withId("list:0"));
  const history = [USER_MESSAGE];
  for (const _ of [1, 2, 3]) history.push(...withToolResults((await complete(history)).message));

  expect(sentCalls(server.requests[2]).map(({ id }) => id)).toEqual(["list:0", "call_2"]);
});

test("Mistral's list content is split into text and thinking, and goes back as a list", async () => {
  const thinking = (text) => ({ type: "thinking", thinking: [{ type: "text", text }] });
  const text = (text) => ({ type: "text", text });
  const deltas = [{ content: [thinking("I should ")] }, { content: [thinking("look."), text("Let me ")] }];
  const reply = calls(withId("Abc123xyZ"), say("look.", { deltas }));
  const { server, complete } = await connect("chat", [reply], { provider: "mistral", id: "magistral-medium-latest" });

  const { message } = await complete();
  await complete([USER_MESSAGE, ...withToolResults(message)]);

  expect(message.text).toBe("Let me look.");
  expect(server.requests[1].body.messages[2]).toMatchObject({
    content: [thinking("I should look."), text("Let me look.")],
    tool_calls: [{ id: "Abc123xyZ" }],
  });
});

test("Mistral takes over another model's calls, and a note that follows a tool's result", async () => {
  const history = await historyFrom("responses", "gpt-5", calls(call("list_files"), call("list_files")));
  const { server, complete } = await connect("chat", [], { id: "devstral-small" });

  await complete([...history, { role: "user", text: "Hurry." }]);

  const [request] = server.requests;
  expect(new Set(sentCalls(request).map(({ id }) => id)).size).toBe(2);
  expect(request.body.messages.slice(-3).map(({ role }) => role)).toEqual(["tool", "assistant", "user"]);
});

import { describe, expect, test } from "vitest";
import { connect, USER_MESSAGE } from "../../test/support/model-server/connect.ts";
import { call, say } from "../../test/support/model-server/index.ts";

const CALL = '{"name": "read_file", "arguments": {"path": "a"}}';
const fenced = (text) => `\`\`\`json\n${text}\n\`\`\``;

async function messageFor(reply) {
  const { complete } = await connect("chat", [reply]);
  return (await complete()).message;
}

describe("a call written as text", () => {
  test.each([
    [CALL, 1],
    [`[${CALL}, ${CALL}]`, 2],
    [`${CALL}\n${CALL}`, 2],
    [`${fenced(CALL)}\n\n${fenced(CALL)}`, 2],
    [`<tool_call>\n${CALL}\n</tool_call>\n<tool_call>${CALL}</tool_call>`, 2],
    [`<think>I should read it.</think>\n<tool_call>${CALL}`, 1],
    [CALL.replace("arguments", "parameters"), 1],
  ])("is recovered from %j", async (text, count) => {
    const message = await messageFor(say(text));

    expect(message.text).toBe("");
    expect(message.calls).toEqual(
      ["call_1", "call_2"].slice(0, count).map((id) => ({ id, name: "read_file", args: { path: "a" } })),
    );
  });

  test.each([
    `You could send:\n${fenced(CALL)}`,
    `<tool_call>${CALL}</tool_call> is the form.`,
    `${fenced(CALL)}\nor\n${fenced(CALL)}`,
    `[${CALL}, ${CALL.replace("read_file", "launch")}]`,
    '{"name": "read_file", "description": "Reads a file.", "parameters": {}}',
    '{"name": "read_file"}',
    "[]",
  ])("stays text in %j", async (text) => {
    expect(await messageFor(say(text))).toMatchObject({ text, calls: [] });
  });

  test("stays text when the reply was cut off", async () => {
    expect((await messageFor(say(CALL, { cutOff: true }))).calls).toEqual([]);
  });
});

test.each([
  ["<think>hm</think>\n\nDone.", "Done."],
  ["hm\n</think>\n\nDone.", "Done."],
  ["<think>never closed", ""],
  ["It strips <think> and </think>.", "It strips <think> and </think>."],
])("reasoning is taken out of %j", async (text, rest) => {
  expect((await messageFor(say(text))).text).toBe(rest);
});

describe("pieces of calls", () => {
  const piece = (fields, name, args) => ({ tool_calls: [{ ...fields, function: { name, arguments: args } }] });
  const whole = (fields, path) => piece(fields, "read_file", JSON.stringify({ path }));

  test.each([
    ["one index", [whole({ index: 0, id: "x" }, "a"), whole({ index: 0, id: "y" }, "b")]],
    ["one index and one id", [whole({ index: 0, id: "x" }, "a"), whole({ index: 0, id: "x" }, "b")]],
    ["no index and no id", [whole({}, "a"), whole({}, "b")]],
    ["objects for arguments", [piece({ index: 0 }, "read_file", { path: "a" }), whole({ index: 1 }, "b")]],
    [
      "mixed order, empty ids and repeated names",
      [
        piece({ index: 0, id: "x" }, "read_file", '{"path":'),
        piece({ index: 1, id: "y" }, "read_file", '{"path":'),
        piece({ index: 0, id: "" }, "", '"a"}'),
        piece({ index: 1, id: "y" }, "read_file", '"b"}'),
        piece({ index: 1, id: "y" }, "read_file", ""),
      ],
    ],
  ])("are joined with %s", async (_, deltas) => {
    const { calls } = await messageFor({ deltas });
    expect(calls.map((call) => call.args)).toEqual([{ path: "a" }, { path: "b" }]);
  });
});

describe("a count far below what was sent", () => {
  async function send(text, input) {
    const { complete } = await connect("chat", [say("Hi.", { usage: { input } })]);
    return complete([{ role: "user", text }]);
  }
  const prose = "the build fails on this line ".repeat(2000);

  test("means that the server cut the prompt", async () => {
    await expect(send(prose, 4096)).rejects.toMatchObject({
      fault: "rejected",
      message: expect.stringMatching(/read 4096 tokens of about 14\d+.*num_ctx.*contextWindow/),
      usage: { inputTokens: 4096 },
    });
  });

  test.each([
    ["a thrifty tokenizer", prose, 9000],
    ["padding", `${" ".repeat(200)}=====\n`.repeat(300), 900],
    ["a placeholder count", prose, 10],
  ])("is accepted for %s", async (_, text, input) => {
    expect((await send(text, input)).stop).toBe("finished");
  });
});

describe("llama.cpp", () => {
  test.each(["chat", "responses", "anthropic"])("gets a new connection for each call through %s", async (api) => {
    const { complete } = await connect(api, [], {}, { dropsReusedConnections: true });

    for (let turn = 0; turn < 3; turn++) expect((await complete()).stop).toBe("finished");
  });

  test("gets an earlier reply as a typed item through Responses", async () => {
    const { server, complete } = await connect("responses", [say("Hi.")]);

    await complete([USER_MESSAGE, (await complete()).message, USER_MESSAGE]);

    expect(server.requests[1].body.input[1]).toEqual({ type: "message", role: "assistant", content: "Hi." });
  });

  test.each([
    [99, "finished", undefined],
    [100, "cut_off", expect.stringContaining("cut off")],
  ])("has a completed response with %i of 100 tokens taken as %s", async (output, expected, problem) => {
    const { complete } = await connect("responses", [call("list_files", "", { usage: { output } })]);

    const { stop, message } = await complete([USER_MESSAGE], { maxOutputTokens: 100 });

    expect([stop, message.calls[0].problem]).toEqual([expected, problem]);
  });

  test("gets no bound that is too large for its grammar", async () => {
    const toolWith = (command) => ({
      name: "run",
      description: "Runs.",
      parameters: { type: "object", properties: { command, maxLength: { type: "integer", maximum: 100_000 } } },
    });
    const { server, complete } = await connect("chat");

    await complete([USER_MESSAGE], { tools: [toolWith({ type: "string", minLength: 1, maxLength: 100_000 })] });

    expect(server.requests[0].body.tools[0].function).toEqual(toolWith({ type: "string", minLength: 1 }));
  });

  test("gets the advice to enlarge its window when the prompt does not fit", async () => {
    const { complete } = await connect("chat", [], {}, { window: 10 });

    await expect(complete()).rejects.toThrow(/Give the server a larger window.*contextWindow/);
  });
});

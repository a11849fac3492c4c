// What every adapter must do. Each is tested through its real SDK, against a scripted local server.
import { getEventListeners } from "node:events";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connect, TOOLS, USER_MESSAGE, withToolResults } from "../../test/support/model-server/connect.ts";
import { call, calls, hang, httpError, say } from "../../test/support/model-server/index.ts";
import { ADAPTERS } from "./adapters.ts";
import { ModelError } from "./model.ts";

const read = (path, flags) => call("read_file", { path }, flags);

describe.each(Object.keys(ADAPTERS))("%s", (api) => {
  test("sends the prompt and returns the text with the provider's counts", async () => {
    const { server, complete } = await connect(api, [say("Hello there.")]);

    const reply = await complete();

    const [request] = server.requests;
    expect(request).toMatchObject({ api, key: "sk-test-key", tools: ["read_file", "list_files"], turn: 0 });
    expect(request.text).toMatch(/Be brief[\s\S]*Fix the build/);
    expect(reply).toEqual({
      message: { role: "assistant", text: "Hello there.", calls: [] },
      stop: "finished",
      usage: {
        inputTokens: request.tokens,
        outputTokens: 20,
        cacheReadTokens: 0,
        cacheWriteTokens: 0,
        costUsd: null,
        assumedUsd: expect.closeTo((request.tokens * 15 + 20 * 75) / 1e6, 9),
        estimated: false,
      },
    });
  });

  test("carries parallel calls and their results", async () => {
    const { server, complete } = await connect(api, [calls(say("Looking."), read("a"), call("list_files", ""))]);

    const { message } = await complete();
    await complete([USER_MESSAGE, ...withToolResults(message), { role: "user", text: "Hurry." }]);

    expect(message.text).toBe("Looking.");
    expect(message.calls.map(({ name, args }) => [name, args])).toEqual([
      ["read_file", { path: "a" }],
      ["list_files", {}],
    ]);
    expect(server.requests[1]).toMatchObject({ turn: 1, results: ["result 0", "result 1"] });
  });

  test("sends reasoning back, also from a history that was stored as JSON", async () => {
    const thinking = calls(say("Looking."), read("a", { reasoning: "first thought" }), read("b"));
    const { server, complete } = await connect(api, [thinking, read("c", { reasoning: "second thought" })]);

    const history = [USER_MESSAGE];
    for (let turn = 0; turn < 3; turn++) {
      const { message } = await complete(JSON.parse(JSON.stringify(history)));
      history.push(...withToolResults(message));
    }

    expect(history[1].text).toBe("Looking.");
    expect(server.requests[2].text).toMatch(/first thought[\s\S]*second thought/);
  });

  test("withholds reasoning from another model", async () => {
    const first = await connect(api, [read("a", { reasoning: "a private thought" })]);
    const second = await connect(api, [], { id: "another" });

    await second.complete([USER_MESSAGE, ...withToolResults((await first.complete()).message)]);

    expect(second.server.requests[0].text).not.toContain("a private thought");
  });

  test("stays valid when a history with reasoning is compacted or edited", async () => {
    const { server, complete } = await connect(api, ({ turn }) =>
      calls(say(`Step ${turn}.`), read("a", { reasoning: `thought ${turn}` })),
    );
    const history = [USER_MESSAGE];
    const step = async (overrides) => history.push(...withToolResults((await complete(history, overrides)).message));

    await step();
    await step();
    history[2] = { ...history[2], text: "(trimmed)" };
    await step();
    await step();
    expect(server.requests.at(-1).text).toMatch(/thought 0[\s\S]*thought 2/);

    history[1] = { ...history[1], text: "Shortened." };
    await step();
    await step({ system: "Be thorough.", tools: TOOLS.slice(0, 1) });
    expect(server.requests.at(-1).text).toContain("Shortened.");
  });

  test("goes on without reasoning that the provider refuses, and keeps what is newer", async () => {
    const why = {
      anthropic: "Invalid `signature` in `thinking` block. The block is bound to a different conversation.",
      responses: "The encrypted content for item rs_1 could not be verified.",
      chat: "Invalid signature in thinking block",
    }[api];
    const refusal = httpError(400, "invalid_request_error", {}, why);
    const { server, complete } = await connect(api, ({ text, turn }) =>
      text.includes("thought 0") ? refusal : read("a", { reasoning: `thought ${turn}` }),
    );

    const history = [USER_MESSAGE];
    for (let turn = 0; turn < 3; turn++) history.push(...withToolResults((await complete(history)).message));

    expect(server.requests.map(({ text }) => text.match(/thought \d/g))).toEqual([
      null,
      ["thought 0"],
      null,
      ["thought 1"],
    ]);
    server.script = () => refusal;
    await expect(complete(history)).rejects.toMatchObject({ fault: "rejected" });
  });

  test("makes a valid request of empty turns, empty results and half a character", async () => {
    const { server, complete } = await connect(api, [say("", { reasoning: "nothing to say" })]);
    const { message: empty } = await complete();

    await complete(
      [
        USER_MESSAGE,
        empty,
        { role: "user", text: " " },
        { role: "user", text: "😀".slice(0, 1) },
        { role: "assistant", text: "\n", calls: [{ id: "a", name: "list_files", args: {} }] },
        { role: "tool", callId: "a", text: "", failed: true },
        { role: "assistant", text: "", calls: [] },
      ],
      { system: "", tools: [] },
    );

    expect(server.requests[1]).toMatchObject({ turn: 3, results: ["(no output)"] });
  });

  test("marks a call that was cut off, and keeps the ones before it", async () => {
    const { complete } = await connect(api, [calls(read("a", { reasoning: "hm" }), read("b", { cutOff: true }))]);

    const { message, stop } = await complete();
    await complete([USER_MESSAGE, ...withToolResults(message)]);

    expect(stop).toBe("cut_off");
    expect(message.calls[0]).toEqual({ id: expect.any(String), name: "read_file", args: { path: "a" } });
    expect(message.calls[1]).toMatchObject({ args: {}, problem: expect.stringContaining("cut off") });
  });

  test("marks bad arguments and names, and repairs ids the same way every time", async () => {
    const odd = [
      { id: "", name: "read_file", args: '{"path": ' },
      { id: "same", name: "read_file", args: "[1]" },
      { id: "same", name: "read.file", args: {} },
      { id: "not:valid", name: "read_file", args: JSON.stringify('{"path":"twice"}') },
    ];
    const { complete } = await connect(api, () => ({ calls: odd }));

    const { message } = await complete();
    const next = await complete([USER_MESSAGE, ...withToolResults(message)]);
    await complete([USER_MESSAGE, ...withToolResults(message), ...withToolResults(next.message)]);

    expect(message.calls.map(({ args, problem }) => [args, Boolean(problem)])).toEqual([
      [{}, true],
      [{}, true],
      [{}, true],
      [{ path: "twice" }, false],
    ]);
    expect(new Set([...message.calls, ...next.message.calls].map(({ id }) => id)).size).toBe(8);
    expect((await complete()).message).toEqual(message);
  });

  test.each([["I cannot help."], [""]])("drops the calls of a refusal that says %j", async (text) => {
    const { complete } = await connect(api, [calls(say(text), read("a", { refusal: true }))]);
    expect(await complete()).toMatchObject({ stop: "refused", message: { text, calls: [] } });
  });

  test("treats an unknown stop reason as unfinished", async () => {
    const { complete } = await connect(api, [say("So far", { stopReason: "something_new" })]);
    expect((await complete()).stop).toBe("cut_off");
  });

  test("counts cached tokens inside the input, each at its own price", async () => {
    const usage = { input: 1000, output: 10, cacheRead: 700, cacheWrite: 200 };
    const price = { input: 10, output: 100, cacheRead: 1, cacheWrite: 20 };
    const { complete } = await connect(api, [say("Hi.", { usage })], { price });

    const reply = await complete();

    expect(reply.usage).toMatchObject({ inputTokens: 1000, cacheReadTokens: 700, cacheWriteTokens: 200 });
    expect(reply.usage.costUsd).toBeCloseTo((100 * 10 + 700 * 1 + 200 * 20 + 10 * 100) / 1e6, 9);
  });

  test("estimates usage that is missing", async () => {
    const { complete } = await connect(api, [say("x".repeat(400), { noUsage: true })]);

    const { usage } = await complete();

    expect(usage).toMatchObject({ estimated: true, outputTokens: 100 });
    expect(usage.inputTokens).toBeGreaterThan(20);
  });

  test.each([
    [401, "authentication_error", "credentials", "Check the key in TEST_KEY"],
    [402, "billing_error", "credentials", "Add credit"],
    [429, "insufficient_quota", "credentials", "Add credit"],
    [429, "rate_limit_error", "rate_limit", "Wait"],
    [404, "not_found_error", "rejected", "Check the model's id"],
    [400, "invalid_request_error", "rejected", "Check the model's id"],
    [413, "request_too_large", "context_full", "contextWindow"],
    [500, "api_error", "outage", "read its log"],
    [529, "overloaded_error", "outage", "read its log"],
  ])("classifies %i %s as %s, without retrying", async (status, type, fault, cure) => {
    const { server, complete } = await connect(api, [httpError(status, type)]);

    await expect(complete()).rejects.toMatchObject({ fault, message: expect.stringContaining(cure), usage: undefined });
    expect(server.requests).toHaveLength(1);
  });

  test("passes on the wait that a rate limit asks for", async () => {
    const { complete } = await connect(api, [httpError(429, "rate_limit_error", { "retry-after": "7" })]);
    await expect(complete()).rejects.toMatchObject({ fault: "rate_limit", retryAfterMs: 7000 });
  });

  test("recognises a prompt that is too long", async () => {
    const { complete } = await connect(api, [], {}, { window: 10 });
    await expect(complete()).rejects.toMatchObject({ fault: "context_full" });
  });

  test("never repeats a key that the server echoes", async () => {
    const { complete } = await connect(api, [], {}, { key: "another" });

    const error = await complete().catch((thrown) => thrown);

    expect(error).toBeInstanceOf(ModelError);
    expect(error.message).toContain("Incorrect API key provided: [key].");
  });

  test.each([
    ["is dropped", { drop: true }],
    ["ends early", { endEarly: true }],
    ["holds an error", { streamError: "overloaded_error" }],
    ["fails at its end", { stopReason: { anthropic: "server_timeout", responses: "failed", chat: "error" }[api] }],
  ])("treats a stream that %s as an outage, and counts what was spent", async (_, flags) => {
    const { complete } = await connect(api, [say("Half of an answer", flags)]);

    const error = await complete().catch((thrown) => thrown);

    expect(error.fault).toBe("outage");
    expect(error.usage.outputTokens).toBeGreaterThan(1);
  });

  test("does not mistake a safety filter inside a stream for an outage", async () => {
    const { complete } = await connect(api, [say("Half", { streamError: "cyber_policy" })]);
    await expect(complete()).rejects.toMatchObject({ fault: "flagged", message: expect.stringContaining("filter") });
  });

  test("reports a server that is down as unreachable, with no usage", async () => {
    const { server, complete } = await connect(api);
    await server.close();

    await expect(complete()).rejects.toMatchObject({
      fault: "unreachable",
      usage: undefined,
      message: expect.stringMatching(/127.0.0.1.*refused.*server is running/),
    });
  });

  test.each([
    ["before", hang()],
    ["after", say("Half", { stall: true })],
  ])("gives up on silence %s the first byte", async (_, reply) => {
    const { complete } = await connect(api, [reply], { stallTimeout: 50 });
    await expect(complete()).rejects.toMatchObject({
      fault: "outage",
      message: expect.stringMatching(/stallTimeout/),
      usage: { abandoned: true, estimated: true },
    });
  });

  test("resets the idle timer on a ping", async () => {
    const { complete } = await connect(api, [say("At last.", { pingMs: 600 })], { stallTimeout: 500 });
    expect((await complete()).message.text).toBe("At last.");
  });

  test.each([
    ["waiting", hang()],
    ["streaming", say("Half", { stall: true })],
  ])("throws the signal's reason when aborted while %s", async (_, reply) => {
    const { server, complete } = await connect(api, [reply]);
    const controller = new AbortController();
    const reason = new Error("cancelled");

    const pending = complete([USER_MESSAGE], {}, controller.signal);
    await server.nextRequest();
    // A later request that has been answered shows that the first has got as far as it will.
    await complete();
    controller.abort(reason);

    await expect(pending).rejects.toBe(reason);
  });

  test("leaves no listener on the signal", async () => {
    const { complete } = await connect(api);
    const { signal } = new AbortController();

    await complete([USER_MESSAGE], {}, signal);

    expect(getEventListeners(signal, "abort")).toEqual([]);
  });

  test("ignores environment variables", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const vendor of ["ANTHROPIC", "OPENAI"]) {
      for (const name of ["API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "PROFILE", "BASE_URL"]) {
        vi.stubEnv(`${vendor}_${name}`, "leaked");
      }
      vi.stubEnv(`${vendor}_CUSTOM_HEADERS`, "x-extra: leaked");
    }
    const { server, complete } = await connect(api, [], { key: undefined });

    await complete();

    expect(server.requests[0].key).toBe("no-key");
    expect(JSON.stringify(server.requests[0].headers)).not.toContain("leaked");
    expect(process.env.OPENAI_API_KEY).toBe("leaked");
  });
});

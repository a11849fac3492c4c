import { describe, expect, onTestFinished, test } from "vitest";
import { modelChoice, TOOLS, USER_MESSAGE } from "../../../test/support/model-server/connect.ts";
import { httpError, say, startModelServer } from "../../../test/support/model-server/index.ts";
import { scratch } from "../../../test/support/scratch.ts";
import { openStore } from "../../state/store/store.ts";
import { appendEvent } from "../../state/trace/log.ts";
import { createAskPort } from "./ask.ts";

const RUN_COMMAND = { ...TOOLS[1], name: "run_command" };

/** The port of a goal with the default caps, whose models are the given ids at one scripted server. */
async function setUp(script, ids = ["claude-sonnet-5-5"], settings = {}) {
  const server = await startModelServer(script);
  onTestFinished(async () => {
    await server.close();
    expect(server.violations).toEqual([]);
  });

  const store = openStore(scratch());
  onTestFinished(() => store.close());
  // The port needs the id of a goal, but not its row.
  store.sql("PRAGMA foreign_keys = OFF").run();
  const id = 1;
  const [model, ...fallbackModels] = ids.map((id) =>
    modelChoice("anthropic", { id, baseUrl: server.url, ...settings }),
  );
  const limits = { maxSteps: 200, maxTokens: 5e6, maxCost: 5 };
  const record = (event) => appendEvent(store, id, event);
  const port = createAskPort({
    goal: { id, spec: { model, fallbackModels, otherModels: [], limits, settings: { dailyCost: 25 } } },
    store,
    writer: { record, write: store.write, redact: (value) => value },
    secrets: {},
    askWithCache: (_, request, ask) => ask(request),
  });

  const kept = [];
  const request = { role: "worker", system: "Be brief.", messages: [USER_MESSAGE], tools: [RUN_COMMAND] };
  const ask = (overrides = {}) =>
    port({ ...request, signal: new AbortController().signal, keep: (reply) => kept.push(reply.stop), ...overrides });
  const sent = (field) => server.requests.map(({ body }) => body[field]);
  return { ask, kept, sent, record, server };
}

describe("a refusal", () => {
  const REFUSAL = say("", { refusal: true, explanation: "It looks like malware." });

  test.each([REFUSAL, httpError(400, "cyber_policy")])("%j moves that role to the fallback for good", async (reply) => {
    const { ask, kept, sent } = await setUp([reply], ["first", "second"]);

    await ask();
    await ask();
    await ask({ role: "reviewer" });

    expect(sent("model")).toEqual(["first", "second", "second", "first"]);
    expect(kept).toEqual(["finished", "finished", "finished"]);
  });

  test("stands once every model has refused, and none is asked twice", async () => {
    const { ask, kept, sent } = await setUp(() => REFUSAL, ["first", "second", "first"]);

    expect((await ask()).message.text).toBe("It looks like malware.");
    expect([sent("model"), kept]).toEqual([["first", "second"], ["refused"]]);
  });
});

describe("the limit on a reply", () => {
  const CUT = say("So", { cutOff: true });
  const askThrice = async (ask) => [await ask(), await ask(), await ask()];

  test.each([
    ["claude-sonnet-5-5", {}, [64_000, 128_000, 128_000]],
    ["unknown", { price: { input: 0, output: 0 } }, [8192, 16_384, 32_768]],
    ["claude-sonnet-5-5", { maxOutputTokens: 3000 }, [3000, 3000, 3000]],
  ])("of %s with %j goes %j when replies are cut off", async (id, settings, limits) => {
    const { ask, sent } = await setUp(() => CUT, [id], settings);
    await askThrice(ask);
    expect(sent("max_tokens")).toEqual(limits);
  });

  test("leaves the dearest model room to go on under the default cap", async () => {
    const { ask, sent } = await setUp(() => CUT, ["claude-fable-5-1"]);

    await askThrice(ask);

    for (const limit of sent("max_tokens"))
      expect(limit).toSatisfy((tokens) => tokens > 32_000 && tokens * 50e-6 < 2.5);
  });

  test.each([
    httpError(400, "invalid_request_error", {}, "max_tokens: 64000 > 20000, which is the maximum allowed"),
    httpError(402, "error", {}, "This request requires more credits, or fewer max_tokens."),
    httpError(429, "tokens", {}, "Request too large on tokens per min. The input or output tokens must be reduced."),
  ])("is lowered for good after %j", async (refusal) => {
    const { ask, sent } = await setUp(({ body }) => (body.max_tokens > 20_000 ? refusal : CUT));
    await askThrice(ask);
    expect(sent("max_tokens")).toEqual([64_000, 32_000, 16_000, 16_000, 16_000]);
  });

  test("is lowered if it fills a server's small window, but not if the prompt does", async () => {
    const { ask, sent } = await setUp(({ body: { max_tokens: limit }, tokens }) => {
      const message = `This model's maximum context length is 32768 tokens. You requested ${limit} output tokens.`;
      return limit + tokens > 32_768 ? httpError(400, "BadRequestError", {}, message) : say("Done.");
    });

    await ask({ system: "abc ".repeat(2000) });
    await expect(ask({ system: "abc ".repeat(20_000) })).rejects.toMatchObject({ fault: "context_full" });

    expect(sent("max_tokens")).toEqual([64_000, 32_000, 16_000, 16_000]);
  });

  test("goes back if a raised one is refused in any words", async () => {
    const { ask, sent } = await setUp([CUT, httpError(422, "bad")], ["unknown"]);
    await askThrice(ask);
    expect(sent("max_tokens")).toEqual([8192, 16_384, 8192, 8192]);
  });

  test("is not lowered for ever", async () => {
    const { ask, sent } = await setUp(() => httpError(400, "bad max_tokens"));
    await expect(ask()).rejects.toMatchObject({ fault: "rejected" });
    expect(sent("max_tokens").at(-1)).toBe(4096);
  });
});

describe("near the higher price for long prompts", () => {
  const step = (id, tokens) => [
    { role: "assistant", text: "", calls: [{ id, name: "run_command", args: {} }] },
    { role: "tool", callId: id, text: "abc ".repeat(tokens), failed: false },
  ];
  const history = (...sizes) => ({ messages: [USER_MESSAGE, ...sizes.flatMap((size, at) => step(`c${at}`, size))] });

  test("a history is compacted first, unless that would not help", async () => {
    const { ask, server } = await setUp([], ["claude-haiku-5-5"]);

    await expect(ask(history(110_000, 10, 10))).rejects.toMatchObject({ fault: "context_full" });
    await ask(history(60_000, 10, 10));
    await ask(history(10, 10, 110_000));

    expect(server.requests).toHaveLength(2);
  });

  test("a user who sets the window gets all of it", async () => {
    const { ask } = await setUp([], ["claude-haiku-5-5"], { contextWindow: 1_000_000 });
    expect((await ask(history(110_000, 10, 10))).stop).toBe("finished");
  });
});

test("after a slow check, an agent that runs commands uses the one-hour cache, at twice the input price", async () => {
  const usage = { input: 10_000, cacheWrite: 10_000, output: 1 };
  const { ask, sent, record } = await setUp(() => say("Done.", { usage }));
  const costAfter = async (durationMs, overrides?) => {
    record({ type: "check.finished", durationMs });
    return (await ask(overrides)).usage.costUsd;
  };

  const costs = [await costAfter(60_000), await costAfter(360_000), await costAfter(0, { tools: TOOLS })];

  expect(sent("system").map(([{ cache_control }]) => cache_control.ttl)).toEqual([undefined, "1h", undefined]);
  expect(costs).toEqual([0.02501, 0.04001, 0.02501].map((usd) => expect.closeTo(usd, 8)));
});

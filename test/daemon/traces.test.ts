import { EventEmitter, on, once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { shell, write } from "../support/projects.ts";
import { call, calls, createDaemonWorld, expectDone, KEY, say } from "../support/world.ts";

const TOUCH = ["--run", "touch made.txt"];

/** Answers with these statuses in turn, and then with 200. For null it never answers. */
async function collector(statuses = []) {
  const arrivals = new EventEmitter();
  const requests = on(arrivals, "request");
  const server = createServer(async (request, response) => {
    arrivals.emit("request", { path: request.url, headers: request.headers, body: await json(request) });
    const [status = 200] = statuses.splice(0, 1);
    if (status) response.writeHead(status).end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { endpoint: `http://127.0.0.1:${server.address().port}`, next: async () => (await requests.next()).value[0] };
}

const spansIn = (body) =>
  body.resourceSpans[0].scopeSpans[0].spans.map((span) => ({
    ...span,
    ...Object.fromEntries(span.attributes.map(({ key, value }) => [key, Object.values(value)[0]])),
  }));

test("a goal's log is printed as lines and as spans, and the same spans reach the collector", {
  tags: "slow",
}, async () => {
  const { endpoint, next } = await collector([503]);
  const world = await createDaemonWorld({
    api: "anthropic",
    settings: { traces: { endpoint, headersVariable: "TRACE_HEADERS" } },
    env: { TRACE_HEADERS: "authorization=Bearer%20abc, x-team=core" },
    worker: [
      calls(
        say("Writing\u009b it.", { reasoning: "private thoughts", usage: { input: 900, output: 40 } }),
        write("made.txt", "made\n"),
        shell(`echo ${KEY}`),
        call("read_file", { path: "absent.txt" }),
      ),
    ],
  });

  await world.goal("make a file", "-d", "--until", "test -f made.txt");
  const followed = await world.raw(["logs", 1, "--jsonl", "-f"]);
  const lines = followed.out.trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toEqual(await world.goal("logs", 1));
  expect(followed.out).not.toContain("\u009b");
  expect((await world.raw(["logs", 1, "--jsonl"])).out).toBe(followed.out);
  expect((await world.run(["logs", 1, "--jsonl"])).code).toBe(2);

  const { out } = await world.raw(["logs", 1, "--otlp"]);
  expect(out).not.toContain(KEY);
  expect(out).not.toContain("private thoughts");

  const spans = spansIn(JSON.parse(out));
  const named = (name) => spans.find((span) => span.name === name);
  const [root, attempt] = [named("invoke_agent goald"), named("attempt agent")];
  expect(root).toMatchObject({ "goal.status": "done", traceId: expect.stringMatching(/^[0-9a-f]{32}$/) });
  expect(attempt).toMatchObject({ parentSpanId: root.spanId, "goal.attempt.accepted": true });
  expect(named("chat scripted")).toMatchObject({
    parentSpanId: attempt.spanId,
    "gen_ai.provider.name": "anthropic",
    "gen_ai.usage.input_tokens": 900,
    "gen_ai.usage.output_tokens": 40,
  });
  expect(named("execute_tool write_file")).toMatchObject({
    parentSpanId: attempt.spanId,
    "gen_ai.tool.call.arguments": JSON.stringify({ path: "made.txt", content: "made\n" }),
    "goal.tool.risk": "internal_draft",
    "goal.tool.decision": "allow",
  });
  expect(named("execute_tool read_file")).toMatchObject({ "error.type": "tool_error", status: { code: 2 } });
  expect(spans.flatMap((span) => span["goal.check.passed"] ?? [])).toEqual([false, true, true, false]);
  expect(new Set(spans.map(({ spanId }) => spanId)).size).toBe(spans.length);
  expect(spans.filter((span) => span["goal.unfinished"] || span.endTimeUnixNano < span.startTimeUnixNano)).toEqual([]);

  const [refused, accepted] = [await next(), await next()];
  expect(refused.body).toEqual(JSON.parse(out));
  expect(accepted).toMatchObject({
    path: "/v1/traces",
    headers: { authorization: "Bearer abc", "x-team": "core", "content-type": "application/json" },
    body: JSON.parse(out),
  });
});

test("a blocked goal is sent once it is cancelled, a retry is a new trace, and content can be kept back", async () => {
  const { endpoint, next } = await collector();
  const world = await createDaemonWorld({
    settings: { traces: { endpoint: `${endpoint}/v1/traces`, content: false } },
  });

  expect(await world.goal("write a poem")).toMatchObject({ status: "blocked", reason: "no_model" });
  await world.goal("cancel", 1);
  const first = await next();
  expect(first.path).toBe("/v1/traces");
  expect(spansIn(first.body)).toMatchObject([{ "goal.status": "cancelled" }, { name: "wait no_model" }]);
  expect(JSON.stringify(first.body)).not.toContain("goal retry");

  await world.goal("retry", 1);
  await world.goal("cancel", 1);
  const [before, after] = [spansIn(first.body)[0], spansIn((await next()).body)[0]];
  expect(after.traceId).not.toBe(before.traceId);
  expect(after["gen_ai.conversation.id"]).toBe(before["gen_ai.conversation.id"]);
});

test("a collector that hangs holds up neither goals nor the daemon's stop", { tags: "slow" }, async () => {
  const { endpoint, next } = await collector([null]);
  const world = await createDaemonWorld({ settings: { concurrency: 1, traces: { endpoint } } });

  expectDone(await world.goal("make a file", ...TOUCH));
  await next();
  expectDone(await world.goal("make a file", ...TOUCH));
  await world.goal("daemon", "stop");

  expect(readFileSync(join(world.state, "daemon.log"), "utf8")).toMatch(
    /the trace of goal 1 was not sent: .* did not answer/,
  );
});

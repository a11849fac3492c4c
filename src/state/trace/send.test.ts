import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { buildTraces } from "./otlp.ts";
import { sendSpans } from "./send.ts";

const queued = { type: "goal.queued", seq: 1, goalId: 1, time: "2026-01-01T00:00:00.250Z" };
const [spans] = buildTraces({ id: 1, project: "/project", createdAt: 0 }, [queued], { content: true });

async function send(protocol, status, signal = new AbortController().signal) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ headers: request.headers, body: await buffer(request) });
    if (status) response.writeHead(status, { location: "/elsewhere" }).end("a private reply");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());

  const collector = { endpoint: `http://127.0.0.1:${server.address().port}`, protocol, headers: "x-key=a%20b" };
  const error = await sendSpans(collector, spans, signal).catch(({ message }) => message);
  return { requests, error };
}

test("protobuf carries the span's own ids, and only the headers of the settings", async () => {
  vi.stubEnv("OTEL_EXPORTER_OTLP_HEADERS", "x-other=key");
  onTestFinished(() => void vi.unstubAllEnvs());

  const { requests, error } = await send("http/protobuf", 200);
  const [{ headers, body }] = requests;
  const { traceId, spanId } = spans[0].spanContext();
  expect(error).toBeUndefined();
  expect(headers).toMatchObject({ "content-type": "application/x-protobuf", "x-key": "a b" });
  expect(headers).not.toHaveProperty("x-other");
  expect(process.env.OTEL_EXPORTER_OTLP_HEADERS).toBe("x-other=key");
  // Fields 1 and 2 of a span, with their lengths.
  expect(body.toString("hex")).toContain(`0a10${traceId}1208${spanId}`);
});

test("a refusal names its status and not the reply, and a redirect is not followed", async () => {
  expect((await send("http/json", 415)).error).toMatch(/answered HTTP 415, so it needs the other `traces.protocol`$/);
  expect(await send("http/json", 307)).toMatchObject({ requests: [{}], error: expect.stringMatching(/HTTP 307$/) });
});

test("an abort ends a request that has no answer", async () => {
  const started = Date.now();
  expect((await send("http/json", null, AbortSignal.timeout(100))).error).toContain("did not answer");
  expect(Date.now() - started).toBeLessThan(5000);
});

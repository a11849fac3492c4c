import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { AWS_EVENT_STREAM, toAwsFrame } from "./aws-events.ts";
import { type Answer, type Dialect, halves } from "./dialect.ts";
import type { Refusal, Reply } from "./replies.ts";

export const EVENT_STREAM = { "content-type": "text/event-stream" };

const OUTPUT_TOKENS = 20;
const PING_EVERY_MS = 20;

export function refuse(response: ServerResponse, dialect: Dialect, refusal: Refusal): void {
  response.writeHead(refusal.status, { "content-type": "application/json", ...refusal.headers });
  response.end(JSON.stringify(refusal.body ?? dialect.errorBody(refusal)));
}

export function toAnswer(reply: Reply, id: string, inputTokens: number): Answer {
  const calls = (reply.calls ?? []).map((call, index, all) => {
    const json = typeof call.args === "string" ? call.args : JSON.stringify(call.args);
    const cut = reply.cutOff && index === all.length - 1;
    return { id: call.id ?? `call_${id}_${index}`, name: call.name, json: cut ? (halves(json)[0] ?? "") : json };
  });

  const usage = { input: inputTokens, output: OUTPUT_TOKENS, cacheRead: 0, cacheWrite: 0, ...reply.usage };
  return { ...reply, id, text: reply.text ?? "", calls, usage };
}

export async function streamAnswer(
  response: ServerResponse,
  dialect: Dialect,
  answer: Answer,
  { body, cloud },
): Promise<void> {
  const isBinary = cloud === "bedrock";
  const encode = (...events: string[]) => (isBinary ? Buffer.concat(events.map(toAwsFrame)) : events.join(""));
  const { content, ending } = dialect.stream(answer, body);
  response.writeHead(200, isBinary ? AWS_EVENT_STREAM : EVENT_STREAM);

  for (let waited = 0; waited < (answer.pingMs ?? 0) && !response.destroyed; waited += PING_EVERY_MS) {
    response.write(encode(dialect.ping));
    await sleep(PING_EVERY_MS);
  }
  await new Promise((flushed) => response.write(encode(...content), flushed));

  if (answer.stall) return;
  if (answer.drop) response.destroy();
  else if (answer.endEarly) response.end();
  else if (answer.streamError) response.end(encode(dialect.streamError(answer.streamError)));
  else response.end(encode(...ending));
}

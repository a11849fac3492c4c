import { anthropicViolation, blocksBefore, blocksOf, signatureOf } from "./anthropic-rules.ts";
import { type Answer, type Dialect, halves, invalid, namedEvent, objects, strings } from "./dialect.ts";

export function anthropicDialect(): Dialect {
  return {
    results: (body) =>
      body.messages
        .flatMap((message) => blocksOf(message, "tool_result"))
        .map((block) => strings(block.content).join("\n")),
    turn: (body) => body.messages.filter((message) => message.role === "assistant").length,
    violation: anthropicViolation,

    stream: (answer, body) => ({
      content: content(answer, body).map(namedEvent),
      ending: ending(answer).map(namedEvent),
    }),

    ping: namedEvent({ type: "ping" }),
    streamError: (type) => namedEvent({ type: "error", error: { type, message: type } }),
    errorBody: ({ type, message }) => ({ type: "error", error: { type, message }, request_id: "req_scripted" }),
    tooLong: (tokens, window) => invalid(`prompt is too long: ${tokens} tokens > ${window} maximum`),
  };
}

function content(answer: Answer, body) {
  const { model } = body;
  const { input, cacheRead, cacheWrite } = answer.usage;
  const long = objects(body).some(({ ttl }) => ttl === "1h") ? cacheWrite : 0;
  const usage = {
    cache_creation: { ephemeral_1h_input_tokens: long, ephemeral_5m_input_tokens: cacheWrite - long },
    input_tokens: input - cacheRead - cacheWrite,
    cache_read_input_tokens: cacheRead || null,
    cache_creation_input_tokens: cacheWrite || null,
    output_tokens: 1,
  };
  const message = { id: `msg_${answer.id}`, type: "message", role: "assistant", model, content: [], stop_reason: null };

  return [
    { type: "message_start", message: { ...message, usage: answer.noUsage ? undefined : usage } },
    ...blocks(answer, body).flatMap(({ start, deltas }, index) => [
      { type: "content_block_start", index, content_block: start },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
  ];
}

function blocks({ reasoning, text, calls }: Answer, body) {
  const all: { start: object; deltas: object[] }[] = [];

  if (reasoning !== undefined) {
    const pieces = halves(reasoning).map((thinking) => ({ type: "thinking_delta", thinking }));
    const earlier = blocksBefore(body, body.messages.length);
    const signature = { type: "signature_delta", signature: signatureOf(reasoning, body, earlier) };
    all.push({ start: { type: "thinking", thinking: "", signature: "" }, deltas: [...pieces, signature] });
  }
  if (text) {
    all.push({ start: { type: "text", text: "" }, deltas: halves(text).map((text) => ({ type: "text_delta", text })) });
  }
  for (const { id, name, json } of calls) {
    const deltas = halves(json).map((partial_json) => ({ type: "input_json_delta", partial_json }));
    all.push({ start: { type: "tool_use", id, name, input: {} }, deltas });
  }
  return all;
}

function ending(answer: Answer) {
  const usage = answer.noUsage ? undefined : { output_tokens: answer.usage.output };
  const details = answer.refusal ? { type: "refusal", category: null, explanation: answer.explanation ?? null } : null;
  return [
    { type: "message_delta", delta: { stop_reason: stopReason(answer), stop_details: details }, usage },
    { type: "message_stop" },
  ];
}

function stopReason(answer: Answer): string {
  if (answer.stopReason) return answer.stopReason;
  if (answer.refusal) return "refusal";
  if (answer.cutOff) return "max_tokens";
  return answer.calls.length > 0 ? "tool_use" : "end_turn";
}

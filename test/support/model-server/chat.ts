import { type Answer, type Dialect, halves, invalid, strings } from "./dialect.ts";
import { chatViolation, errorBody } from "./openai-rules.ts";

export function chatDialect(): Dialect {
  return {
    results: (body) =>
      body.messages.filter((message) => message.role === "tool").map(({ content }) => strings(content).join("\n")),
    turn: (body) => body.messages.filter((message) => message.role === "assistant").length,
    violation: chatViolation,

    stream(answer, body) {
      const chunk = (fields) => data({ id: answer.id, object: "chat.completion.chunk", model: body.model, ...fields });
      const choice = (delta, finish_reason = null) => chunk({ choices: [{ index: 0, delta, finish_reason }] });
      const counted = body.stream_options?.include_usage && !answer.noUsage;

      return {
        content: deltas(answer).map((delta) => choice(delta)),
        ending: [
          choice({}, finishReason(answer)),
          ...(counted ? [chunk({ choices: [], usage: usageOf(answer) })] : []),
          "data: [DONE]\n\n",
        ],
      };
    },

    ping: ": keep-alive\n\n",
    streamError: (type) => data({ error: { type, code: type, message: type } }),
    errorBody,
    tooLong: (tokens, window) =>
      invalid(`This model's maximum context length is ${window} tokens. Your messages resulted in ${tokens} tokens.`, {
        code: "context_length_exceeded",
      }),
  };
}

function data(event: object): string {
  return `data: ${JSON.stringify(event)}\n\n`;
}

function deltas(answer: Answer) {
  return [
    { role: "assistant", content: "" },
    ...(answer.deltas ?? []),
    ...halves(answer.reasoning ?? "").map((reasoning_content) => ({ reasoning_content })),
    ...halves(answer.text).map((text) => (answer.refusal ? { refusal: text } : { content: text })),
    ...answer.calls.flatMap(({ id, name, json }, index) => [
      { tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] },
      ...halves(json).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ];
}

function finishReason(answer: Answer): string {
  if (answer.stopReason) return answer.stopReason;
  if (answer.refusal && !answer.text) return "content_filter";
  if (answer.cutOff) return "length";
  return answer.calls.length > 0 ? "tool_calls" : "stop";
}

function usageOf({ usage, usageFields }: Answer) {
  return {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    total_tokens: usage.input + usage.output,
    prompt_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite },
    cost: usage.cost,
    ...usageFields,
  };
}

import { type Answer, type Dialect, halves, namedEvent, strings } from "./dialect.ts";
import { errorBody, responsesViolation } from "./openai-rules.ts";

/** Azure returns the encrypted reasoning only if the request asks for it. */
export function responsesDialect({ needsInclude = false } = {}): Dialect {
  const reasoningOf = new Map<string, string>();

  return {
    results: (body) =>
      body.input.filter((item) => item.type === "function_call_output").map(({ output }) => strings(output).join("\n")),
    // Consecutive items from the assistant count as one turn.
    turn: ({ input }) => input.filter((item, index) => byAssistant(item) && !byAssistant(input[index - 1])).length,
    violation: (body) => responsesViolation(body, reasoningOf),

    stream(answer, body) {
      const output = itemsOf(answer);
      if (needsInclude && !body.include?.includes("reasoning.encrypted_content")) delete output[0]?.encrypted_content;
      if (output[0]?.type === "reasoning") for (const item of output.slice(1)) reasoningOf.set(item.id, output[0].id);

      const response = { id: `resp_${answer.id}`, object: "response", model: body.model };
      const created = { type: "response.created", response: { ...response, status: "in_progress", output: [] } };
      const outcome = outcomeOf(answer);
      const last = { type: `response.${outcome.status}`, response: { ...response, ...outcome, output } };
      return { content: [created, ...output.flatMap(itemEvents)].map(namedEvent), ending: [namedEvent(last)] };
    },

    ping: ": keep-alive\n\n",
    streamError: (code) => namedEvent({ type: "error", code, message: code, param: null }),
    errorBody,
    // For a streamed request, the service reports this error after HTTP 200.
    tooLong: () => ({
      event: namedEvent({
        type: "error",
        code: "context_length_exceeded",
        message: "Your input exceeds the context window of this model.",
      }),
    }),
  };
}

function byAssistant(item): boolean {
  return item?.role === "assistant" || item?.type === "function_call" || item?.type === "reasoning";
}

function itemsOf({ id, reasoning, text, refusal, calls }: Answer) {
  const items = [];

  if (reasoning !== undefined) {
    const summary = [{ type: "summary_text", text: reasoning }];
    items.push({ type: "reasoning", id: `rs_${id}`, summary, encrypted_content: `sealed_rs_${id}` });
  }
  if (text) {
    const part = refusal ? { type: "refusal", refusal: text } : { type: "output_text", text, annotations: [] };
    items.push({ type: "message", id: `msg_${id}`, role: "assistant", status: "completed", content: [part] });
  }
  for (const [index, call] of calls.entries()) {
    items.push({
      type: "function_call",
      id: `fc_${id}_${index}`,
      call_id: call.id,
      name: call.name,
      arguments: call.json,
    });
  }
  return items;
}

function itemEvents(item, output_index: number) {
  const type = item.type === "function_call" ? "response.function_call_arguments.delta" : "response.output_text.delta";
  const streamed = item.arguments ?? item.content?.[0].text ?? "";

  return [
    { type: "response.output_item.added", output_index, item: { type: item.type, id: item.id } },
    ...halves(streamed).map((delta) => ({ type, output_index, item_id: item.id, delta })),
    { type: "response.output_item.done", output_index, item },
  ];
}

function outcomeOf(answer: Answer) {
  const { input, output, cacheRead, cacheWrite } = answer.usage;
  const details = { cached_tokens: cacheRead, cache_write_tokens: cacheWrite };
  const usage = answer.noUsage ? null : { input_tokens: input, output_tokens: output, input_tokens_details: details };
  const incomplete = (reason: string) => ({ status: "incomplete", incomplete_details: { reason }, usage });

  if (answer.stopReason === "failed") {
    return { status: "failed", error: { code: "server_error", message: "The model failed." }, usage };
  }
  if (answer.stopReason) return incomplete(answer.stopReason);
  if (answer.refusal && !answer.text) return incomplete("content_filter");
  return answer.cutOff ? incomplete("max_output_tokens") : { status: "completed", usage };
}

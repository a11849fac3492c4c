import type OpenAI from "openai";
import type { Endpoint } from "../endpoint.ts";
import type { AssistantMessage, Message, ModelRequest } from "../model.ts";
import { getPromptCacheKey } from "./cache-key.ts";

type Item = OpenAI.Responses.ResponseInputItem;

/** An item of a reply. A `function_call` is only a placeholder, because the message holds the repaired call. */
export type ResponsesPart =
  | OpenAI.Responses.ResponseReasoningItem
  | OpenAI.Responses.ResponseOutputMessage
  | { type: "function_call"; id: string | undefined };

/** The API refuses a lower output limit. */
const MIN_OUTPUT_TOKENS = 16;

export function buildResponsesRequest(request: ModelRequest, endpoint: Endpoint) {
  const body: OpenAI.Responses.ResponseCreateParamsStreaming & { max_output_tokens: number } = {
    model: endpoint.id,
    stream: true,
    // goald keeps the history itself, so the reasoning is sent back with each request.
    store: false,
    instructions: request.system || undefined,
    input: request.messages.flatMap(toItems),
    max_output_tokens: Math.max(request.maxOutputTokens, MIN_OUTPUT_TOKENS),
    prompt_cache_key: getPromptCacheKey(request, endpoint),
  };

  // Without `strict: false`, the API makes optional arguments mandatory.
  if (request.tools.length > 0)
    body.tools = request.tools.map((tool) => ({ type: "function", ...tool, strict: false }));
  if (endpoint.effort) body.reasoning = { effort: endpoint.effort as OpenAI.ReasoningEffort };
  return body;
}

function toItems(message: Message): Item[] {
  switch (message.role) {
    case "user":
      return [{ role: "user", content: message.text }];
    case "tool":
      return [{ type: "function_call_output", call_id: message.callId, output: message.text }];
    case "assistant":
      return toAssistantItems(message);
  }
}

/**
 * Sends either the whole original reply with its item ids, or no ids at all. The API refuses an item with an id unless
 * the reasoning before it is present.
 */
function toAssistantItems(message: AssistantMessage): Item[] {
  const parts = message.native?.data as ResponsesPart[] | undefined;
  const calls = message.calls.map(({ id, name, args }) => ({
    type: "function_call" as const,
    call_id: id,
    name,
    arguments: JSON.stringify(args),
  }));

  if (!parts || !matchesMessage(parts, message)) {
    // The type is optional at OpenAI, but llama.cpp refuses an assistant's message without it.
    return message.text ? [{ type: "message", role: "assistant", content: message.text }, ...calls] : calls;
  }
  return parts.flatMap((part): Item[] =>
    part.type === "function_call" ? calls.splice(0, 1).map((call) => ({ ...call, id: part.id })) : [part],
  );
}

/** Whether the stored items still match the message's text and calls. */
function matchesMessage(parts: ResponsesPart[], message: AssistantMessage): boolean {
  const calls = parts.filter((part) => part.type === "function_call");
  return getOutputText(parts).trim() === message.text.trim() && calls.length === message.calls.length;
}

export function getOutputText(items: (ResponsesPart | OpenAI.Responses.ResponseOutputItem)[]): string {
  return items
    .flatMap((item) => (item.type === "message" ? item.content : []))
    .map((content) => (content.type === "refusal" ? content.refusal : content.text))
    .join("");
}

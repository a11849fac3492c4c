import type OpenAI from "openai";
import { memoiseByIdentity } from "../../base/memoise.ts";
import { getCacheMark } from "../anthropic/cache-mark.ts";
import { MIN_THINKING_BUDGET } from "../anthropic/thinking.ts";
import type { Endpoint } from "../endpoint.ts";
import { getClaudeVersion, isGemini, isMistral } from "../families.ts";
import type { AssistantMessage, Message, ModelRequest } from "../model.ts";
import { getPromptCacheKey } from "./cache-key.ts";
import { joinContent, toMistralHistory } from "./mistral.ts";

type ChatMessage = OpenAI.ChatCompletionMessageParam;
type Body = OpenAI.ChatCompletionCreateParamsStreaming & { reasoning?: { effort: string } | { enabled: true } };

/** The fields in which different servers send reasoning. It is sent back in the field in which it arrived. */
export interface ChatReasoning {
  reasoning_content?: string;
  reasoning?: string;
  reasoning_details?: ReasoningDetail[];
}

export interface ChatNativeData extends ChatReasoning {
  /** Each call's `extra_content`. Gemini signs its reasoning there, and refuses a history without the signature. */
  extras?: unknown[];
  /** Reasoning that came inside `content`, as Mistral sends it. */
  thinking?: string;
}

export interface ReasoningDetail {
  type?: string;
  index?: number;
  format?: string;
  text?: string;
  summary?: string;
  signature?: string;
}

/** These models are recognised by id and not by host, so that they also work behind a gateway. */
const OPENAI_REASONING_MODEL = /^(gpt-[5-9]|o\d)/;
const REFUSES_TOOLS_WHILE_REASONING = /^gpt-(5\.[4-9]|[6-9])/;
/** Google's documented stand-in for the signature of a call that Gemini did not make. */
const NO_SIGNATURE = { google: { thought_signature: "skip_thought_signature_validator" } };

export function buildChatRequest(request: ModelRequest, endpoint: Endpoint): Body {
  const { id, service } = endpoint;
  const system: ChatMessage[] = request.system ? [{ role: "system", content: request.system }] : [];
  // OpenRouter adapts the history to each model itself.
  const isForMistral = service === "mistral" || (service !== "openrouter" && isMistral(id));
  const history = isForMistral ? toMistralHistory(request.messages) : request.messages;
  const messages = [...system, ...history.map((message) => toChatMessage(message, endpoint))];

  const body: Body = {
    model: id,
    stream: true,
    // Mistral always reports the usage, and refuses fields that it does not know.
    stream_options: service === "mistral" ? undefined : { include_usage: true },
    messages: service === "openrouter" && id.includes("anthropic/") ? withCacheMarks(messages, request) : messages,
    prompt_cache_key: getPromptCacheKey(request, endpoint),
  };

  // OpenAI's newer models refuse `max_tokens`, and Ollama ignores `max_completion_tokens`.
  if (service === "openai" || OPENAI_REASONING_MODEL.test(id)) body.max_completion_tokens = request.maxOutputTokens;
  else body.max_tokens = request.maxOutputTokens;

  if (request.tools.length > 0) body.tools = request.tools.map((tool) => ({ type: "function", function: tool }));

  const effort = endpoint.effort ?? (body.tools && REFUSES_TOOLS_WHILE_REASONING.test(id) ? "none" : undefined);
  if (effort && service === "openrouter") body.reasoning = { effort };
  else if (effort) body.reasoning_effort = effort as OpenAI.ReasoningEffort;
  else if (service === "openrouter" && needsThinkingEnabled(id, request)) body.reasoning = { enabled: true };

  return body;
}

/** Claude thinks by default only from version 5. */
function needsThinkingEnabled(id: string, { maxOutputTokens }: ModelRequest): boolean {
  const version = getClaudeVersion(id) ?? 0;
  return version >= 3.7 && version < 5 && maxOutputTokens >= 2 * MIN_THINKING_BUDGET;
}

function toChatMessage(message: Message, { service, id }: Endpoint): ChatMessage & ChatReasoning {
  switch (message.role) {
    case "user":
      return { role: "user", content: message.text };
    case "tool":
      return { role: "tool", tool_call_id: message.callId, content: message.text };
    case "assistant":
      // DeepSeek requires `reasoning_content` on every assistant turn, even one that another model wrote.
      if (service === "deepseek") return { reasoning_content: "", ...toAssistantMessage(message) };
      return service !== "openrouter" && isGemini(id)
        ? withSignature(toAssistantMessage(message))
        : toAssistantMessage(message);
  }
}

/** Gemini refuses a turn whose first call has no signature, as when another model made it. */
function withSignature(message: ChatMessage): ChatMessage {
  const [first, ...rest] = (message.role === "assistant" && message.tool_calls) || [];
  if (!first || ("extra_content" in first && first.extra_content)) return message;

  const signed = { ...first, extra_content: NO_SIGNATURE };
  return { ...message, role: "assistant", tool_calls: [signed, ...rest] } as ChatMessage;
}

const toAssistantMessage = memoiseByIdentity((message: AssistantMessage): ChatMessage & ChatReasoning => {
  const { extras, thinking, ...reasoning } = (message.native?.data ?? {}) as ChatNativeData;
  const calls = message.calls.map((call, index) => ({
    id: call.id,
    type: "function" as const,
    function: { name: call.name, arguments: JSON.stringify(call.args) },
    extra_content: extras?.[index] ?? undefined,
  }));

  return {
    role: "assistant",
    // Never null, which DeepSeek and some chat templates refuse.
    content: thinking ? (joinContent(message.text, thinking) as OpenAI.ChatCompletionContentPartText[]) : message.text,
    ...(calls.length > 0 && { tool_calls: calls }),
    ...reasoning,
  };
});

/** Claude caches only the prefixes that are marked, even through OpenRouter. */
function withCacheMarks(messages: ChatMessage[], request: ModelRequest): ChatMessage[] {
  return messages.map((message, index) => {
    const wanted = message.role === "system" || index === messages.length - 1;
    if (!wanted || message.role === "function" || typeof message.content !== "string") return message;

    const part = { type: "text" as const, text: message.content, cache_control: getCacheMark(request) };
    return { ...message, content: [part] };
  });
}

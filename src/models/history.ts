import { memoiseByIdentity } from "../base/memoise.ts";
import { toWellFormed } from "../base/text.ts";
import type { AssistantMessage, Message, ModelRequest } from "./model.ts";

const CONTINUE: Message = { role: "user", text: "Continue." };
const PLACEHOLDERS = { user: "(empty)", assistant: "(no reply)", tool: "(no output)" };

/**
 * Puts a request in a form that every API accepts. It has no empty turn, no two user turns in a row (some chat
 * templates refuse them), and no assistant turn first or last. `native` data stays only where `keepsNative` allows.
 */
export function normaliseRequest(
  request: ModelRequest,
  keepsNative: (message: AssistantMessage) => boolean,
): ModelRequest {
  const messages: Message[] = [];

  for (const original of request.messages) {
    const message =
      original.role === "assistant" && !keepsNative(original)
        ? withoutNativeData(original)
        : normaliseMessage(original);
    const previous = messages.at(-1);
    if (message.role === "user" && previous?.role === "user") {
      messages.splice(-1, 1, { role: "user", text: `${previous.text}\n\n${message.text}` });
    } else {
      messages.push(message);
    }
  }

  if (messages[0]?.role !== "user") messages.unshift(CONTINUE);
  if (messages.at(-1)?.role === "assistant") messages.push(CONTINUE);
  return { ...request, system: toWellFormed(request.system), messages };
}

/** Changes the ids of calls and of their results alike. */
export function renameCalls(messages: Message[], rename: (id: string) => string): Message[] {
  return messages.map((message) => {
    if (message.role === "tool") return { ...message, callId: rename(message.callId) };
    if (message.role === "user") return message;
    return { ...message, calls: message.calls.map((call) => ({ ...call, id: rename(call.id) })) };
  });
}

/**
 * Gives a model back the call ids that it wrote. Some carry data that the next request needs: LiteLLM appends Gemini's
 * signature to the id. The request must have been through `normaliseRequest`, which drops other models' ids.
 */
export function withProviderCallIds(request: ModelRequest): ModelRequest {
  const pairs = request.messages.flatMap((message) =>
    message.role === "assistant" ? Object.entries(message.native?.callIds ?? {}) : [],
  );
  if (pairs.length === 0) return request;

  // An id that the server has repeated is given back only once, so that ids stay unique.
  const firstUses = new Map(pairs.toReversed().map(([ours, theirs]) => [theirs, ours]));
  const ids = new Map([...firstUses].map(([theirs, ours]) => [ours, theirs]));
  return { ...request, messages: renameCalls(request.messages, (id) => ids.get(id) ?? id) };
}

const normaliseMessage = memoiseByIdentity((message: Message): Message => {
  const whenEmpty = message.role === "assistant" && message.calls.length > 0 ? "" : PLACEHOLDERS[message.role];
  return { ...message, text: message.text.trim() ? toWellFormed(message.text) : whenEmpty };
});

const withoutNativeData = memoiseByIdentity((message: AssistantMessage) =>
  normaliseMessage({ ...message, native: undefined }),
);

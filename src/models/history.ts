import { toWellFormed } from "../base/text.ts";
import { memoiseByIdentity } from "./memoise.ts";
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

const normaliseMessage = memoiseByIdentity((message: Message): Message => {
  const whenEmpty = message.role === "assistant" && message.calls.length > 0 ? "" : PLACEHOLDERS[message.role];
  return { ...message, text: message.text.trim() ? toWellFormed(message.text) : whenEmpty };
});

const withoutNativeData = memoiseByIdentity((message: AssistantMessage) =>
  normaliseMessage({ ...message, native: undefined }),
);

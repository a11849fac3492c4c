import { wellFormed } from "../sandbox/output.ts";
import type { AssistantMessage, Message, ModelRequest } from "./model.ts";

const CONTINUE: Message = { role: "user", text: "Continue." };
const WHEN_EMPTY = { user: "(empty)", assistant: "(no reply)", tool: "(no output)" };

/**
 * The request in a form that every API takes: no empty turn, no two user turns in a row (some chat templates refuse
 * them), no assistant turn first or last, and `native` data only where `keepsNative` says so.
 */
export function sendable(request: ModelRequest, keepsNative: (message: AssistantMessage) => boolean): ModelRequest {
  const messages: Message[] = [];

  for (const message of request.messages.map((original) => repaired(original, keepsNative))) {
    const previous = messages.at(-1);
    if (message.role === "user" && previous?.role === "user") {
      messages.splice(-1, 1, { role: "user", text: `${previous.text}\n\n${message.text}` });
    } else {
      messages.push(message);
    }
  }

  if (messages[0]?.role !== "user") messages.unshift(CONTINUE);
  if (messages.at(-1)?.role === "assistant") messages.push(CONTINUE);
  return { ...request, system: wellFormed(request.system), messages };
}

function repaired(message: Message, keepsNative: (message: AssistantMessage) => boolean): Message {
  const whenEmpty = message.role === "assistant" && message.calls.length > 0 ? "" : WHEN_EMPTY[message.role];
  const text = message.text.trim() ? wellFormed(message.text) : whenEmpty;
  if (message.role !== "assistant") return { ...message, text };

  return { ...message, text, native: keepsNative(message) ? message.native : undefined };
}

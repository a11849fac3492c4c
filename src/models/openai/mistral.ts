// Where Mistral's models differ from Chat Completions, both at Mistral and on servers that use its tokenizer.
import { digest } from "../../base/digest.ts";
import { renameCalls } from "../history.ts";
import type { Message } from "../model.ts";

/** Mistral's reasoning models send `content` as a list of these, and take it back in the same form. */
type ContentPart = { type: "text"; text: string } | { type: "thinking"; thinking: string | ContentPart[] };

const VALID_ID = /^[a-z\d]{9}$/i;
const ACKNOWLEDGEMENT: Message = { role: "assistant", text: "(no reply)", calls: [] };

export function splitContent(content: string | ContentPart[] | null | undefined): { text: string; thinking: string } {
  if (!Array.isArray(content)) return { text: content ?? "", thinking: "" };

  return {
    text: content.map((part) => (part.type === "text" ? part.text : "")).join(""),
    thinking: content.map((part) => (part.type === "thinking" ? splitContent(part.thinking).text : "")).join(""),
  };
}

export const joinContent = (text: string, thinking: string): ContentPart[] => [
  { type: "thinking", thinking: [{ type: "text", text: thinking }] },
  ...(text ? [{ type: "text" as const, text }] : []),
];

/** Mistral refuses a call id that is not nine letters and digits, and a user's message straight after a tool's. */
export function toMistralHistory(messages: Message[]): Message[] {
  const renamed = renameCalls(messages, (id) => (VALID_ID.test(id) ? id : digest(id, 9)));
  return renamed.flatMap((message, index) =>
    message.role === "user" && renamed[index - 1]?.role === "tool" ? [ACKNOWLEDGEMENT, message] : [message],
  );
}

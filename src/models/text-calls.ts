import { isRecord, parseJson } from "../base/json.ts";
import type { RawToolCall } from "./adapter.ts";
import type { ToolDefinition } from "./model.ts";

/** Allows a code fence inside a tag, but stops on a model that repeats the opening tag until it is cut off. */
const MAX_WRAPPER_DEPTH = 3;

/** Removes a leading `<think>` block. Later tags are kept, because the model may be writing about them. */
export function withoutThinking(text: string): string {
  if (/^\s*<think>/.test(text)) return text.replace(/^\s*<think>[\s\S]*?(<\/think>\s*|$)/, "");

  // Some chat templates write the opening tag themselves.
  const closing = /^<\/think>$\s*/m.exec(text);
  if (!closing || text.slice(0, closing.index).includes("<think>")) return text;
  return text.slice(closing.index + closing[0].length);
}

/**
 * Recovers tool calls that a model wrote as text. The message must consist only of calls to offered tools, because a
 * call with prose around it may be an example or a quotation.
 */
export function parseCallsInText(text: string, tools: ToolDefinition[]): RawToolCall[] {
  const calls = parseJsonValues(text.trim()).map(toCall);
  const offered = (call: RawToolCall | undefined): call is RawToolCall =>
    tools.some((tool) => tool.name === call?.name);
  return calls.every(offered) ? calls : [];
}

/** Parses bare JSON, JSON lines, fenced blocks or `<tool_call>` tags. A piece that is not JSON gives undefined. */
function parseJsonValues(text: string, depth = 0): unknown[] {
  const whole = parseJson(text);
  if (whole !== undefined) return [whole].flat();
  if (depth > MAX_WRAPPER_DEPTH) return [undefined];

  const tagged = /^<tool_call>([\s\S]*?)(<\/tool_call>)?$/.exec(text)?.[1];
  const fenced = /^```\w*\s([\s\S]*)```$/.exec(text)?.[1];
  const pieces = tagged?.split(/<\/tool_call>\s*<tool_call>/) ?? fenced?.split(/\n```\s*```\w*\n/);
  return pieces?.flatMap((piece) => parseJsonValues(piece.trim(), depth + 1)) ?? text.split(/\n+/).map(parseJson);
}

function toCall(value: unknown): RawToolCall | undefined {
  if (!isRecord(value)) return undefined;
  if (isRecord(value.function)) return toCall(value.function);

  const args = value.arguments ?? value.parameters;
  // An object with a description is a tool's definition, which the model has echoed from the prompt.
  if (typeof value.name !== "string" || args === undefined || "description" in value) return undefined;
  return { id: "", name: value.name, json: JSON.stringify(args) };
}

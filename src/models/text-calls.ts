import type { RawToolCall } from "./adapter.ts";
import type { ToolDefinition } from "./model.ts";
import { isObject, parseJson } from "./tool-calls.ts";

/** A fence within a tag happens. A model that is stuck writes the opening tag until it is cut off. */
const MAX_WRAPPER_DEPTH = 3;

/** Only leading reasoning goes: further in, the tags may be what the model is writing about. */
export function withoutThinking(text: string): string {
  if (/^\s*<think>/.test(text)) return text.replace(/^\s*<think>[\s\S]*?(<\/think>\s*|$)/, "");

  // Some chat templates write the opening tag themselves.
  const closing = /^<\/think>$\s*/m.exec(text);
  if (!closing || text.slice(0, closing.index).includes("<think>")) return text;
  return text.slice(closing.index + closing[0].length);
}

/**
 * The calls in a message that is nothing but calls to offered tools, or none. A call with prose around it may be an
 * example, or a quote from a file, and must not run.
 */
export function parseCallsInText(text: string, tools: ToolDefinition[]): RawToolCall[] {
  const calls = parseJsonValues(text.trim()).map(toCall);
  const offered = (call: RawToolCall | undefined): call is RawToolCall =>
    tools.some((tool) => tool.name === call?.name);
  return calls.every(offered) ? calls : [];
}

/** Bare JSON, JSON lines, fenced blocks or tags. Whatever is not JSON comes back as undefined. */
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
  if (!isObject(value)) return undefined;
  if (isObject(value.function)) return toCall(value.function);

  const args = value.arguments ?? value.parameters;
  // With a description it is a tool's definition, echoed from the prompt.
  if (typeof value.name !== "string" || args === undefined || "description" in value) return undefined;
  return { id: "", name: value.name, json: JSON.stringify(args) };
}

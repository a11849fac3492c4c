import { createHash } from "node:crypto";
import type Anthropic from "@anthropic-ai/sdk";
import type { Endpoint } from "../endpoint.ts";
import type { AssistantMessage, Message, ModelRequest, ToolCall } from "../model.ts";
import { getCacheMark } from "./cache-mark.ts";
import { buildThinking, takesThinkingBudget } from "./thinking.ts";

type Thinking = Anthropic.ThinkingBlockParam | Anthropic.RedactedThinkingBlockParam;
type Block = Thinking | Anthropic.TextBlockParam | Anthropic.ToolUseBlockParam | Anthropic.ToolResultBlockParam;

/** A block of a reply. A `tool_use` block is only a placeholder, because the message holds the repaired call. */
export type MessagesPart = Thinking | { type: "text"; text: string } | { type: "tool_use" };

export interface MessagesNativeData {
  /** A hash of everything that came before the reply. */
  prefix: string;
  parts: MessagesPart[];
}

interface Turn {
  role: "user" | "assistant";
  content: Block[];
}

export function buildMessagesRequest(request: ModelRequest, endpoint: Endpoint) {
  const { id, workspaceId } = endpoint;
  const { turns, prefix } = buildTurns(request, !takesThinkingBudget(id));
  const mark = getCacheMark(request);
  const tools = request.tools.map(({ name, description, parameters }) => ({
    name,
    description,
    input_schema: { ...parameters, type: "object" as const },
  }));

  const body: Anthropic.MessageCreateParamsStreaming = {
    model: id,
    stream: true,
    max_tokens: request.maxOutputTokens,
    messages: withCacheMarks(turns, mark),
    ...buildThinking(endpoint, request.maxOutputTokens, canThink(turns)),
  };
  // This cache mark also covers the tools, so all conversations in the same role share the cached prefix.
  if (request.system.trim()) body.system = [{ type: "text", text: request.system, cache_control: mark }];
  if (tools.length > 0) body.tools = tools;
  // The SDK moves it to a header.
  if (workspaceId) body.workspace_id = workspaceId;

  return { body, prefix };
}

/** Whether the assistant's current run of tool calls began with thinking, or is yet to begin. */
function canThink(turns: Turn[]): boolean {
  const start = turns.findLastIndex(({ role, content }) => role === "user" && content[0]?.type !== "tool_result");
  const opening = turns[start + 1]?.content[0];
  return !opening || isThinking(opening);
}

/**
 * Newer models refuse a thinking block if anything before it has changed. So each reply stores a hash of what preceded
 * it, and blocks whose hash no longer matches, as after a compaction, are left out.
 */
function buildTurns(
  { system, tools, messages }: ModelRequest,
  checksPrefix: boolean,
): { turns: Turn[]; prefix: string } {
  const hash = createHash("sha256").update(JSON.stringify([system, tools]));
  const prefix = () => hash.copy().digest("base64url").slice(0, 16);
  const turns: Turn[] = [];

  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const content =
      message.role === "assistant"
        ? toAssistantBlocks(message, checksPrefix ? prefix() : null)
        : [toUserBlock(message)];
    hash.update(JSON.stringify(content));

    const previous = turns.at(-1);
    if (previous?.role === role) previous.content.push(...content);
    else turns.push({ role, content });
  }
  return { turns, prefix: prefix() };
}

function toUserBlock(message: Exclude<Message, AssistantMessage>): Block {
  if (message.role === "user") return { type: "text", text: message.text };
  return { type: "tool_result", tool_use_id: message.callId, content: message.text, is_error: message.failed };
}

function toAssistantBlocks(message: AssistantMessage, prefix: string | null): Block[] {
  const native = message.native?.data as MessagesNativeData | undefined;
  const parts = native && (prefix === null || native.prefix === prefix) ? native.parts : [];
  const calls = message.calls.map(toCallBlock);

  const blocks: Block[] = matchesMessage(parts, message)
    ? parts.flatMap((part): Block[] => (part.type === "tool_use" ? calls.splice(0, 1) : [part]))
    : [...getLeadingThinking(parts), { type: "text", text: message.text }, ...calls];
  const filled = blocks.filter((block) => block.type !== "text" || block.text.trim());

  // The API refuses a turn that ends in thinking, which a cut-off reply can do.
  return filled.slice(0, filled.findLastIndex((block) => !isThinking(block)) + 1);
}

/** The thinking blocks before the first text or call. They stay valid even if the text or the calls were edited. */
function getLeadingThinking(parts: MessagesPart[]): Thinking[] {
  const end = parts.findIndex((part) => !isThinking(part));
  return parts.slice(0, Math.max(end, 0)).filter(isThinking);
}

export function isThinking(part: MessagesPart | Block): part is Thinking {
  return part.type === "thinking" || part.type === "redacted_thinking";
}

/** Whether the stored blocks still match the message's text and calls. */
function matchesMessage(parts: MessagesPart[], message: AssistantMessage): boolean {
  const text = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
  const calls = parts.filter((part) => part.type === "tool_use");
  return text.trim() === message.text.trim() && calls.length === message.calls.length;
}

function toCallBlock({ id, name, args }: ToolCall): Block {
  return { type: "tool_use", id, name, input: args };
}

/**
 * Marks the last two user turns for caching. The last mark writes this prompt to the cache. The other finds the
 * previous request's entry, because a mark looks back only 20 blocks and a turn with many calls has more.
 */
function withCacheMarks(turns: Turn[], mark: Anthropic.CacheControlEphemeral): Anthropic.MessageParam[] {
  const marked = turns.filter((turn) => turn.role === "user").slice(-2);

  return turns.map((turn) => {
    const last = turn.content.at(-1);
    if (!marked.includes(turn) || (last?.type !== "text" && last?.type !== "tool_result")) return turn;
    return { ...turn, content: turn.content.with(-1, { ...last, cache_control: mark }) };
  });
}

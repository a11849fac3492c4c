import type Anthropic from "@anthropic-ai/sdk";
import { type ApiAdapter, type PartialReply, type RawToolCall, StreamFailure } from "../adapter.ts";
import type { Endpoint } from "../endpoint.ts";
import { getClaudeVersion } from "../families.ts";
import type { TokenCounts } from "../model.ts";
import { createMessagesClient } from "./client.ts";
import { buildMessagesRequest, isThinking, type MessagesNativeData, type MessagesPart } from "./messages-request.ts";
import { getThinkingBeta } from "./thinking.ts";

/** A block that is still arriving. */
type Block = Exclude<MessagesPart, { type: "tool_use" }> | { type: "tool_use"; call: RawToolCall };

export async function createMessagesAdapter(endpoint: Endpoint): Promise<ApiAdapter> {
  const client = await createMessagesClient(endpoint);

  // This reads raw events, because the SDK's accumulator would turn truncated JSON into a valid-looking object.
  return async (request, reply, signal) => {
    const { body, prefix } = buildMessagesRequest(request, endpoint);
    const headers = { ...getVersionHeader(endpoint), "anthropic-beta": getThinkingBeta(endpoint.id, body) };
    const blocks = new Map<number, Block | undefined>();
    let reason: string | null = null;

    for await (const event of await client.messages.create(body, { signal, headers })) {
      switch (event.type) {
        case "message_start":
          reply.counts = updateCounts(reply.counts, event.message.usage);
          break;
        case "content_block_start":
          blocks.set(event.index, startBlock(event.content_block, reply));
          break;
        case "content_block_delta":
          extendBlock(blocks.get(event.index), event.delta, reply);
          break;
        case "message_delta":
          reply.counts = updateCounts(reply.counts, event.usage);
          reason = event.delta.stop_reason ?? reason;
          // The text before a refusal is incomplete, so prefer the API's explanation.
          if (reason === "refusal") reply.text = event.delta.stop_details?.explanation ?? reply.text;
          break;
        case "message_stop":
          reply.native = toNativeData([...blocks.values()], prefix);
          reply.stop = toStopReason(reason);
          break;
      }
    }
  };
}

/** Bedrock takes the SDK's own version of the API only from Claude 4.7 on. An ARN may not say which model it is. */
function getVersionHeader({ cloud, id }: Endpoint) {
  const isOlder = cloud?.name === "bedrock" && (getClaudeVersion(id) ?? 0) < 4.7;
  return isOlder ? { "anthropic-version": "bedrock-2023-05-31" } : {};
}

function startBlock(block: Anthropic.ContentBlock, reply: PartialReply): Block | undefined {
  switch (block.type) {
    case "text":
      reply.text += block.text;
      return { type: "text", text: block.text };
    case "tool_use": {
      const call = { id: block.id ?? "", name: block.name ?? "", json: "" };
      reply.calls.push(call);
      return { type: "tool_use", call };
    }
    case "thinking":
      return { type: "thinking", thinking: block.thinking ?? "", signature: block.signature ?? "" };
    case "redacted_thinking":
      return { type: "redacted_thinking", data: block.data };
    default:
      return undefined;
  }
}

function extendBlock(block: Block | undefined, delta: Anthropic.RawContentBlockDelta, reply: PartialReply): void {
  if (block?.type === "text" && delta.type === "text_delta") {
    block.text += delta.text;
    reply.text += delta.text;
  } else if (block?.type === "tool_use" && delta.type === "input_json_delta") {
    block.call.json += delta.partial_json;
  } else if (block?.type === "thinking" && delta.type === "thinking_delta") {
    block.thinking += delta.thinking;
    reply.reasoning += delta.thinking;
  } else if (block?.type === "thinking" && delta.type === "signature_delta") {
    block.signature = delta.signature;
  }
}

/**
 * Merges an event's usage into the counts. Its numbers are running totals and may be missing. Its `input_tokens`
 * excludes cached tokens, whereas ours includes them.
 */
function updateCounts(
  earlier: TokenCounts | undefined,
  usage: Anthropic.Usage | Anthropic.MessageDeltaUsage | undefined,
) {
  if (!usage) return earlier;

  const earlierUncached = earlier ? earlier.inputTokens - earlier.cacheReadTokens - earlier.cacheWriteTokens : 0;
  const cacheReadTokens = usage.cache_read_input_tokens ?? earlier?.cacheReadTokens ?? 0;
  const cacheWriteTokens = usage.cache_creation_input_tokens ?? earlier?.cacheWriteTokens ?? 0;
  const inputTokens = (usage.input_tokens ?? earlierUncached) + cacheReadTokens + cacheWriteTokens;
  const byLifetime = "cache_creation" in usage ? usage.cache_creation : undefined;
  const longCacheWriteTokens = byLifetime?.ephemeral_1h_input_tokens ?? earlier?.longCacheWriteTokens;
  return { inputTokens, outputTokens: usage.output_tokens, cacheReadTokens, cacheWriteTokens, longCacheWriteTokens };
}

function toNativeData(blocks: (Block | undefined)[], prefix: string): MessagesNativeData | undefined {
  const parts = blocks.flatMap((block): MessagesPart[] => {
    // Thinking that was cut off has no signature, and would be refused.
    if (!block || (block.type === "thinking" && !block.signature)) return [];
    return [block.type === "tool_use" ? { type: "tool_use" } : block];
  });

  return parts.some(isThinking) ? { prefix, parts } : undefined;
}

function toStopReason(reason: string | null): PartialReply["stop"] {
  switch (reason) {
    case "end_turn":
    case "stop_sequence":
    case "tool_use":
      return "finished";
    case "refusal":
      return "refused";
    case "schema_enforcement_failed":
    case "server_timeout":
      throw new StreamFailure(null, `the reply ended with ${reason}`);
    default:
      return "cut_off";
  }
}

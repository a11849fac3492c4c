import { digest } from "./dialect.ts";

const ID = /^[\w-]+$/;
const NAME = /^[\w-]{1,128}$/;

export function blocksOf(message, type?: string) {
  const content = message?.content ?? [];
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return type ? blocks.filter((block) => block.type === type) : blocks;
}

/** What a thinking block at this place in the history is bound to. */
export function prefixOf(body, index: number): string {
  const earlier = body.messages.slice(0, index).flatMap((message) => blocksOf(message));
  return digest([body.system, body.tools, earlier]);
}

export function signatureOf(thinking: string, prefix: string): string {
  return `${digest(thinking)}.${prefix}`;
}

/** `thoughtBefore` holds the first call of each reply that began with thinking, joined to its prefix. */
export function anthropicViolation(body, thoughtBefore: Set<string>): string | undefined {
  return parameters(body) ?? shape(body) ?? pairing(body) ?? thinking(body, thoughtBefore);
}

function parameters(body) {
  if (!(body.max_tokens >= 1)) return "max_tokens: Field required";

  const sampling = ["temperature", "top_p", "top_k"].find((name) => name in body);
  if (sampling) return `${sampling}: Extra inputs are not permitted`;
  if (["any", "tool"].includes(body.tool_choice?.type)) return "tool_choice: forced tool use is not supported";
  if (["enabled", "disabled"].includes(body.thinking?.type)) return "thinking.type: use adaptive with this model";

  for (const { name, input_schema: schema } of body.tools ?? []) {
    if (!NAME.test(name)) return `tools.name: String should match pattern '${NAME.source}'`;
    if (schema?.type !== "object") return "tools.input_schema.type: Input should be 'object'";
    if (schema.oneOf || schema.anyOf || schema.allOf) return "input_schema does not support unions at the top level";
  }

  const parts = [body, ...(body.tools ?? []), ...blocksOf({ content: body.system })];
  const marks = [...parts, ...body.messages.flatMap((m) => blocksOf(m))].filter((part) => part.cache_control).length;
  if (marks > 4) return `A maximum of 4 blocks with cache_control may be provided. Found ${marks}.`;
}

function shape({ system, messages }) {
  if (messages[0]?.role !== "user") return 'messages: first message must use the "user" role';
  if (messages.at(-1).role !== "user") return "This model does not support assistant message prefill.";
  if (messages.some((message) => message.content.length === 0)) return "all messages must have non-empty content";

  const texts = [{ content: system || [] }, ...messages].flatMap((message) => blocksOf(message, "text"));
  if (texts.some((block) => !block.text.trim())) return "text content blocks must contain non-whitespace text";

  const results = messages.flatMap((message) => blocksOf(message, "tool_result"));
  if (results.some((block) => block.is_error && !block.content?.length)) {
    return "tool_result: content cannot be empty if `is_error` is true";
  }
}

function pairing({ messages }) {
  const uses = messages.flatMap((message) => blocksOf(message, "tool_use"));
  if (uses.some((use) => !ID.test(use.id))) return `tool_use.id: String should match pattern '${ID.source}'`;
  if (uses.some((use) => !NAME.test(use.name))) return `tool_use.name: String should match pattern '${NAME.source}'`;
  if (new Set(uses.map((use) => use.id)).size < uses.length) return "`tool_use` ids must be unique";

  for (const [index, message] of messages.entries()) {
    const asked = blocksOf(messages[index - 1], "tool_use").map((use) => use.id);
    const results = blocksOf(message, "tool_result");
    if (results.length > asked.length || results.some((result) => !asked.includes(result.tool_use_id))) {
      return `messages.${index}: unexpected \`tool_use_id\` found in \`tool_result\` blocks`;
    }

    const leading = blocksOf(message).slice(0, asked.length);
    if (asked.some((id) => !leading.some((block) => block.tool_use_id === id))) {
      return `messages.${index - 1}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after`;
    }
  }
}

function thinking(body, thoughtBefore: Set<string>) {
  for (const [index, message] of body.messages.entries()) {
    const thoughts = blocksOf(message, "thinking");
    if (message.role !== "assistant" || (thoughts.length === 0 && thoughtBefore.size === 0)) continue;

    const prefix = prefixOf(body, index);
    if (blocksOf(message).at(-1).type === "thinking") return "The final block of a message cannot be `thinking`.";
    if (thoughts.length === 0 && thoughtBefore.has(`${blocksOf(message, "tool_use")[0]?.id}.${prefix}`)) {
      return `messages.${index}: Expected \`thinking\` or \`redacted_thinking\`, but found \`tool_use\``;
    }

    for (const block of thoughts) {
      if (!block.signature?.startsWith(digest(block.thinking))) return "Invalid `signature` in `thinking` block";
      if (block.signature !== signatureOf(block.thinking, prefix)) {
        return `messages.${index}: this \`thinking\` block is bound to a different conversation`;
      }
    }
  }
}

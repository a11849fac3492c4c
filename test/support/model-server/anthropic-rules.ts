import { digest, objects } from "./dialect.ts";

const ID = /^[\w-]+$/;
/** These models take a thinking budget, and do not bind thinking to what came before it. */
const UP_TO_4_5 = /claude-(3|[a-z]+-4(-[0-5])?(?!-?\d\b))/;
const NAME = /^[\w-]{1,128}$/;

export function blocksOf(message, type?: string) {
  const content = message?.content ?? [];
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return type ? blocks.filter((block) => block.type === type) : blocks;
}

const isThinking = (block) => block.type === "thinking";

/** The blocks of the first `count` messages. */
export const blocksBefore = (body, count: number) => body.messages.slice(0, count).flatMap((each) => blocksOf(each));

/** A thinking block's signature covers its text, everything before it, and the previous thinking block. */
export function signatureOf(thinking: string, body, earlier): string {
  const prefix = digest([body.system, body.tools, earlier.filter((block) => !isThinking(block))]);
  return [digest(thinking), prefix, digest(earlier.findLast(isThinking)?.thinking ?? null)].join(".");
}

export function anthropicViolation(body): string | undefined {
  return parameters(body) ?? thinkingMode(body) ?? shape(body) ?? pairing(body) ?? thinking(body);
}

function parameters(body) {
  if (!(body.max_tokens >= 1)) return "max_tokens: Field required";

  const sampling = ["temperature", "top_p", "top_k"].find((name) => name in body);
  if (sampling) return `${sampling}: Extra inputs are not permitted`;
  if (["any", "tool"].includes(body.tool_choice?.type)) return "tool_choice: forced tool use is not supported";

  for (const { name, input_schema: schema } of body.tools ?? []) {
    if (!NAME.test(name)) return `tools.name: String should match pattern '${NAME.source}'`;
    if (schema?.type !== "object") return "tools.input_schema.type: Input should be 'object'";
    if (schema.oneOf || schema.anyOf || schema.allOf) return "input_schema does not support unions at the top level";
    if (objects(schema).some(({ items }) => Array.isArray(items))) return "input_schema: must match draft 2020-12";
  }

  const parts = [body, ...(body.tools ?? []), ...blocksOf({ content: body.system })];
  const marks = [...parts, ...body.messages.flatMap((m) => blocksOf(m))].flatMap((part) => part.cache_control ?? []);
  if (marks.length > 4) return `A maximum of 4 blocks with cache_control may be provided. Found ${marks.length}.`;
  if (marks.some(({ ttl }, index) => ttl === "1h" && index > 0 && marks[index - 1].ttl !== "1h")) {
    return "a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block";
  }
}

function thinkingMode({ model, thinking, output_config: config, max_tokens: limit, messages }) {
  if (!UP_TO_4_5.test(model)) {
    return ["enabled", "disabled"].includes(thinking?.type) ? "thinking.type: use adaptive with this model" : undefined;
  }
  if (limit > 64_000) return `max_tokens: ${limit} > 64000, which is the maximum allowed number of output tokens`;
  if (thinking?.type === "adaptive") return "adaptive thinking is not supported on this model";
  if (config?.effort && !model.includes("opus-4-5")) return "This model does not support the effort parameter.";
  if (thinking?.type !== "enabled") return undefined;

  if (thinking.budget_tokens < 1024) return "thinking.budget_tokens: Input should be greater than or equal to 1024";
  if (thinking.budget_tokens >= limit) return "`max_tokens` must be greater than `thinking.budget_tokens`";
  const start = messages.findLastIndex((each) => each.role === "user" && !blocksOf(each, "tool_result").length);
  const [opening] = blocksOf(messages[start + 1]);
  if (opening && !isThinking(opening)) {
    return "When `thinking` is enabled, a final `assistant` message must start with a thinking block";
  }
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

function thinking(body) {
  if (body.messages.some((message) => blocksOf(message).at(-1).type === "thinking")) {
    return "The final block of a message cannot be `thinking`.";
  }

  const blocks = blocksBefore(body, body.messages.length);
  for (const [index, block] of blocks.entries()) {
    if (!isThinking(block)) continue;

    const [text, prefix, previous] = signatureOf(block.thinking, body, blocks.slice(0, index)).split(".");
    const signed = block.signature?.split(".") ?? [];
    if (signed[0] !== text) return "Invalid `signature` in `thinking` block";
    if (UP_TO_4_5.test(body.model)) continue;

    // The oldest blocks may be left out, but none between others.
    const isUnbroken = signed[2] === previous || index === blocks.findIndex(isThinking);
    if (signed[1] !== prefix || !isUnbroken) {
      return "Invalid `signature` in `thinking` block. The block is bound to a different conversation.";
    }
  }
}

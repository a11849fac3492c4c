import { invalid, objects } from "./dialect.ts";
import type { Refusal } from "./replies.ts";
import { vendorViolation } from "./vendor-rules.ts";

const NAME = /^[\w-]{1,64}$/;
const REASONING_MODEL = /^(gpt-[5-9]|o\d)/;

export function errorBody({ message, type, code }: Refusal) {
  return { error: { message, type, param: null, code: code ?? null } };
}

export function chatViolation(body): string | undefined {
  const { model, tools, messages } = body;
  const calls = messages.flatMap((message) => message.tool_calls ?? []);

  if (tools?.length === 0 || tools?.length > 128) return "Invalid 'tools': expected from 1 to 128 items.";
  if (REASONING_MODEL.test(model) && "max_tokens" in body) return "Unsupported parameter: 'max_tokens'.";
  if (tools && refusesTools(model, body.reasoning_effort)) {
    return `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions.`;
  }

  return (
    sampling(body, body.reasoning_effort) ??
    names([...(tools ?? []), ...calls].map((entry) => entry.function?.name)) ??
    arrays(tools) ??
    argumentsAreJson(calls) ??
    chatPairing(messages) ??
    vendorViolation(body)
  );
}

function refusesTools(model: string, effort: string | undefined): boolean {
  if (effort === "none") return false;
  return (effort ? /^gpt-(5\.[4-9]|[6-9])/ : /^gpt-(5\.[6-9]|[6-9])/).test(model);
}

function sampling(body, effort: string | undefined) {
  const name = ["temperature", "top_p", "stop"].find((name) => name in body);
  if (name && REASONING_MODEL.test(body.model) && effort !== "none") return `Unsupported parameter: '${name}'.`;
}

function names(all: (string | undefined)[]) {
  if (all.some((name) => !NAME.test(name ?? ""))) return `Invalid 'name': expected a match for '${NAME.source}'.`;
}

function arrays(tools) {
  if (objects(tools).some(({ type, items }) => type === "array" && !items)) return "array schema missing items";
}

function argumentsAreJson(calls) {
  try {
    for (const call of calls) JSON.parse(call.function.arguments);
  } catch {
    return "invalid tool call arguments";
  }
}

function chatPairing(messages) {
  const unanswered = "An assistant message with 'tool_calls' must be followed by tool messages responding to each id.";
  let open = new Set();

  for (const message of messages) {
    if (message.role === "tool") {
      if (open.delete(message.tool_call_id)) continue;
      return "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'.";
    }
    if (open.size > 0) return unanswered;
    if (message.tool_calls?.length === 0) return "Invalid 'tool_calls': empty array.";
    if (message.content == null && !message.tool_calls) return "Invalid 'content': expected a string, got null.";

    open = new Set(message.tool_calls?.map((call) => call.id));
  }
  if (open.size > 0) return unanswered;
}

/** `reasoningOf` maps the id of each item that followed reasoning to the id of that reasoning. */
export function responsesViolation(body, reasoningOf: Map<string, string>): string | Refusal | undefined {
  const tools = body.tools ?? [];
  const calls = body.input.filter((item) => item.type === "function_call");
  if (body.max_output_tokens < 16) return "Invalid 'max_output_tokens': integer below minimum value of 16.";
  if (calls.some(({ call_id: id }) => id.length > 64) && REASONING_MODEL.test(body.model))
    return "Invalid 'call_id': string too long.";
  if (body.include?.length && body.model.startsWith("gpt-4"))
    return "Encrypted content is not supported with this model.";

  return (
    sampling(body, body.reasoning?.effort) ??
    names([...tools, ...calls].map((entry) => entry.name)) ??
    strictness(tools) ??
    arrays(tools) ??
    untypedReply(body.input) ??
    responsesPairing(body.input) ??
    reasoningItems(body, reasoningOf)
  );
}

/** The real service silently rewrites a schema that omits `strict`. This server refuses it, so that a test fails. */
function strictness(tools) {
  for (const { name, strict, parameters } of tools) {
    const optional = Object.keys(parameters?.properties ?? {}).some((key) => !parameters.required?.includes(key));
    if (strict !== false && (optional || parameters?.additionalProperties !== false)) {
      return `Invalid schema for function '${name}': in strict mode every property is required, and no other allowed.`;
    }
  }
}

/** Only llama.cpp enforces this rule. */
function untypedReply(input) {
  if (input.some(({ role, type }) => role === "assistant" && !type)) return "Cannot determine type of 'item'";
}

function responsesPairing(input) {
  const open = new Set();

  for (const { type, call_id: id } of input) {
    if (type === "function_call") open.add(id);
    if (type === "function_call_output" && !open.delete(id)) return `No tool call found for output with call_id ${id}.`;
  }
  if (open.size > 0) return `No tool output found for function call ${[...open][0]}.`;
}

function reasoningItems({ input, store }, reasoningOf: Map<string, string>) {
  for (const [index, item] of input.entries()) {
    const needed = reasoningOf.get(item.id);
    if (needed && !input.slice(0, index).some((earlier) => earlier.id === needed)) {
      return `Item '${item.id}' was provided without its required 'reasoning' item: '${needed}'.`;
    }
    if (item.type !== "reasoning") continue;

    if (store === false && !item.encrypted_content) {
      return invalid(`Item with id '${item.id}' not found. Items are not persisted.`, { status: 404 });
    }
    if (item.encrypted_content && item.encrypted_content !== `sealed_${item.id}`) {
      return `The encrypted content for item ${item.id} could not be verified.`;
    }
    if (reasoningOf.get(input[index + 1]?.id) !== item.id) {
      return `Item '${item.id}' of type 'reasoning' was provided without its required following item.`;
    }
  }
}

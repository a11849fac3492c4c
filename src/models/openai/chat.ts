import type OpenAI from "openai";
import { parseJson } from "../../base/json.ts";
import { type ApiAdapter, type PartialReply, type RawToolCall, StreamFailure } from "../adapter.ts";
import type { Endpoint } from "../endpoint.ts";
import { buildChatRequest, type ChatNativeData, type ChatReasoning, type ReasoningDetail } from "./chat-request.ts";
import { createOpenAiClient } from "./client.ts";
import { readChatCounts } from "./counts.ts";
import { splitContent } from "./mistral.ts";

/** Looser than the SDK's type, as compatible servers leave out or change each of these. */
interface CallDelta {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown };
  extra_content?: unknown;
}

type Call = RawToolCall & { extra?: unknown };

/** Through OpenRouter, these formats refuse reasoning that has no signature, which a cut-off reply lacks. */
const SIGNED_FORMATS = ["anthropic-claude-v1", "google-gemini-v1"];

export function createChatAdapter(endpoint: Endpoint): ApiAdapter {
  const client = createOpenAiClient(endpoint);

  // This reads raw chunks, because the SDK's accumulator drops calls that have no index, and most reasoning.
  return async (request, reply, signal) => {
    const openCalls = new Map<number | undefined, Call>();
    const reasoning: ChatNativeData = {};
    let refused = false;

    for await (const chunk of await client.chat.completions.create(buildChatRequest(request, endpoint), { signal })) {
      if (chunk.usage) reply.counts = readChatCounts(chunk.usage, endpoint);

      const choice = chunk.choices?.[0];
      const delta: OpenAI.ChatCompletionChunk.Choice.Delta & ChatReasoning = choice?.delta ?? {};
      const { text, thinking } = splitContent(delta.content);
      reply.text += text + (delta.refusal ?? "");
      reply.reasoning += delta.reasoning_content ?? delta.reasoning ?? thinking;
      if (thinking) reasoning.thinking = (reasoning.thinking ?? "") + thinking;
      refused ||= Boolean(delta.refusal);
      extendReasoning(reasoning, delta);
      for (const call of delta.tool_calls ?? []) extendCalls(reply.calls, openCalls, call);

      if (choice?.finish_reason) {
        reply.native = toNativeData(reasoning, reply.calls);
        reply.stop ??= refused ? "refused" : toStopReason(choice.finish_reason);
      }
    }
  };
}

function extendCalls(calls: Call[], open: Map<number | undefined, Call>, delta: CallDelta): void {
  let call = open.get(delta.index);
  if (!call || startsNewCall(call, delta)) {
    call = { id: "", name: "", json: "" };
    calls.push(call);
    open.set(delta.index, call);
  }

  const args = delta.function?.arguments ?? "";
  call.id ||= delta.id ?? "";
  call.name ||= delta.function?.name ?? "";
  call.json += typeof args === "string" ? args : JSON.stringify(args);
  if (delta.extra_content) call.extra = delta.extra_content;
}

/** Some servers give every call the same index, or none, and some repeat the id and name in every piece. */
function startsNewCall(call: RawToolCall, delta: CallDelta): boolean {
  if (delta.id && call.id && delta.id !== call.id) return true;

  const name = delta.function?.name;
  if (!name || !call.name) return false;
  if (name !== call.name) return true;

  const onlyRepeats = delta.id && !delta.function?.arguments;
  return !onlyRepeats && parseJson(call.json) !== undefined;
}

function extendReasoning(reasoning: ChatReasoning, delta: ChatReasoning): void {
  for (const field of ["reasoning_content", "reasoning"] as const) {
    if (delta[field]) reasoning[field] = (reasoning[field] ?? "") + delta[field];
  }
  if (!delta.reasoning_details) return;

  // Keep even an empty list, because DeepSeek through OpenRouter requires it back.
  reasoning.reasoning_details ??= [];
  for (const detail of delta.reasoning_details) extendDetails(reasoning.reasoning_details, detail);
}

/** Joins the pieces of a reasoning block. OpenRouter streams the signature last, and accepts only whole blocks back. */
function extendDetails(details: ReasoningDetail[], piece: ReasoningDetail): void {
  const last = details.at(-1);
  const continues = last && last.type === piece.type && last.index === piece.index && !last.signature;
  if (!continues || piece.type === "reasoning.encrypted") {
    details.push({ ...piece });
    return;
  }

  if (piece.text) last.text = (last.text ?? "") + piece.text;
  if (piece.summary) last.summary = (last.summary ?? "") + piece.summary;
  if (piece.signature) last.signature = piece.signature;
  if (piece.format) last.format = piece.format;
}

function toNativeData(reasoning: ChatNativeData, calls: Call[]): ChatNativeData | undefined {
  // `reasoning_details` holds the same text as `reasoning`, so only one of them is kept.
  const { reasoning: _, reasoning_details: details, ...rest } = reasoning;
  const native: ChatNativeData = details
    ? { ...rest, reasoning_details: details.filter(isSendable) }
    : { ...reasoning };
  if (calls.some(({ extra }) => extra)) native.extras = calls.map(({ extra }) => extra);

  return Object.keys(native).length > 0 ? native : undefined;
}

function isSendable({ type, format = "", signature }: ReasoningDetail): boolean {
  return type !== "reasoning.text" || !SIGNED_FORMATS.includes(format) || Boolean(signature);
}

function toStopReason(reason: string): PartialReply["stop"] {
  // Gemini adds the category, as in "content_filter: PROHIBITED_CONTENT".
  switch (reason.split(":")[0]) {
    case "stop":
    case "eos":
    case "tool_calls":
    case "function_call":
      return "finished";
    case "content_filter":
      return "refused";
    case "error":
    case "aborted":
    case "insufficient_system_resource":
      throw new StreamFailure(null, `the reply ended with ${reason}`);
    default:
      return "cut_off";
  }
}

import type { ModelChoice } from "../base/config/model-choice.ts";
import { findExtension } from "../base/extensions/load.ts";
import type { Model as CustomModel } from "../base/extensions/public.ts";
import type { PartialReply } from "./adapter.ts";
import { ADAPTERS } from "./adapters.ts";
import { createCustomModel } from "./custom.ts";
import { type Endpoint, resolveEndpoint } from "./endpoint.ts";
import { classifyFailedCall, isReasoningRejected, toModelError } from "./errors.ts";
import { normaliseRequest } from "./history.ts";
import { withoutLargeBounds } from "./large-bounds.ts";
import type { AssistantMessage, Message, Model, ModelReply, ModelRequest, Usage } from "./model.ts";
import { findPrices, type Prices } from "./prices.ts";
import { parseCallsInText, withoutThinking } from "./text-calls.ts";
import { normaliseCalls } from "./tool-calls.ts";
import { assertPromptNotTruncated } from "./truncated-prompt.ts";
import { computeAbandonedUsage, computeUsage, createEmptyReply, hasReplyBegun } from "./usage.ts";

/** Reasoning counts towards the output limit. If the limit is too low, the reply is billed but holds only reasoning. */
const REASONING_OUTPUT_TOKENS = 32_000;
/** The highest output limit that GPT-4o accepts. */
const HOSTED_OUTPUT_TOKENS = 16_384;
const LOCAL_OUTPUT_TOKENS = 8192;
const TAKES_LONG_REPLIES = /(^|\/)(claude-(?!3)|gpt-[5-9](?!.*chat)|o[1-9]|deepseek-(flash|v4))/;

/** Builds a `Model` without making a request. Throws a `ModelError` if a hosted service has no key. */
export async function openModel(
  choice: ModelChoice,
  key: string | undefined,
  custom: CustomModel[] = [],
): Promise<Model> {
  if (choice.provider === "custom" && !choice.baseUrl)
    return createCustomModel(choice, findExtension(custom, "model", choice.id));

  const endpoint = resolveEndpoint(choice, key);
  const [adapter, prices] = await Promise.all([ADAPTERS[endpoint.api](endpoint), findPrices(endpoint)]);
  const contextWindow = choice.contextWindow ?? prices.contextWindow;
  const withRefusedReasoning = new WeakSet<Message>();
  const keepsNative = (message: AssistantMessage) =>
    message.native?.source === getNativeSource(endpoint) && !withRefusedReasoning.has(message);

  async function complete(
    request: ModelRequest,
    signal: AbortSignal,
    onAbort?: (usage: Usage) => void,
  ): Promise<ModelReply> {
    signal.throwIfAborted();

    const simplified = endpoint.service === "compatible" ? withoutLargeBounds(request) : request;
    const reply = createEmptyReply();
    let failure: unknown = new Error("the stream ended before the reply did");
    try {
      await withOwnSignal(signal, (own) => adapter(normaliseRequest(simplified, keepsNative), reply, own));
    } catch (error) {
      failure = error;
    }

    // The SDKs' streams end without an error after an abort or early close. Only `reply.stop` proves completion.
    if (signal.aborted) onAbort?.(computeAbandonedUsage(request, prices, reply));
    signal.throwIfAborted();
    if (!reply.stop) {
      const reasoned = request.messages.filter((message) => message.role === "assistant" && keepsNative(message));
      // Retry without the old reasoning. The refusal was free, and every later request would be refused too.
      if (!hasReplyBegun(reply) && reasoned.length > 0 && isReasoningRejected(failure)) {
        for (const message of reasoned) withRefusedReasoning.add(message);
        return complete(request, signal, onAbort);
      }
      throw toModelError(failure, endpoint, getFailedCallUsage(failure, reply, request, prices));
    }

    const usage = computeUsage(reply, request, prices);
    if (endpoint.service === "compatible") assertPromptNotTruncated(choice.spec, request, usage);
    return { message: toAssistantMessage(reply, request, endpoint), stop: reply.stop, usage };
  }

  return {
    ...prices,
    spec: choice.spec,
    contextWindow,
    maxOutputTokens: choice.maxOutputTokens ?? getDefaultOutputTokens(endpoint, contextWindow),
    complete,
  };
}

/** What a failed call may be billed for. */
function getFailedCallUsage(
  failure: unknown,
  reply: PartialReply,
  request: ModelRequest,
  prices: Prices,
): Usage | undefined {
  switch (classifyFailedCall(failure)) {
    case "not_sent":
      return undefined;
    case "provider_error":
      return hasReplyBegun(reply) ? computeUsage(reply, request, prices) : undefined;
    case "stalled":
      return computeAbandonedUsage(request, prices, reply);
    case "connection_lost":
      // A server that is restarting closes the connection before any reply. In that case only the prompt is counted.
      return { ...computeAbandonedUsage(request, prices, reply), abandoned: hasReplyBegun(reply) };
  }
}

/**
 * Runs with a short-lived copy of the signal. The OpenAI SDK never removes its listener, and the caller's signal may
 * last for hundreds of calls.
 */
async function withOwnSignal(signal: AbortSignal, run: (own: AbortSignal) => Promise<void>): Promise<void> {
  const controller = new AbortController();
  const abort = () => controller.abort();

  signal.addEventListener("abort", abort);
  await run(controller.signal).finally(() => signal.removeEventListener("abort", abort));
}

function getDefaultOutputTokens({ id, local }: Endpoint, contextWindow: number | null): number {
  const hosted = TAKES_LONG_REPLIES.test(id) ? REASONING_OUTPUT_TOKENS : HOSTED_OUTPUT_TOKENS;
  const usual = local ? LOCAL_OUTPUT_TOKENS : hosted;
  return contextWindow ? Math.min(usual, Math.ceil(contextWindow / 4)) : usual;
}

function getNativeSource({ api, spec }: Endpoint): string {
  return `${api}:${spec}`;
}

function toAssistantMessage(reply: PartialReply, request: ModelRequest, endpoint: Endpoint): AssistantMessage {
  if (reply.stop === "refused") return { role: "assistant", text: reply.text, calls: [] };

  // Other servers may put reasoning and tool calls in the text. Anthropic and OpenAI always keep them separate.
  const mayMix = endpoint.service !== "anthropic" && endpoint.service !== "openai";
  const text = mayMix ? withoutThinking(reply.text) : reply.text;
  const mayHoldCalls = mayMix && reply.stop === "finished" && reply.calls.length === 0;
  const recovered = mayHoldCalls ? parseCallsInText(text, request.tools) : [];

  return {
    role: "assistant",
    text: recovered.length > 0 ? "" : text,
    calls: normaliseCalls([...reply.calls, ...recovered], request.messages, reply.stop === "cut_off"),
    ...(reply.native !== undefined && { native: { source: getNativeSource(endpoint), data: reply.native } }),
  };
}

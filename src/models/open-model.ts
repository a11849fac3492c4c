import type { Environment } from "../base/config/environment.ts";
import type { ModelChoice } from "../base/config/model-choice.ts";
import { findExtension } from "../base/extensions/load.ts";
import type { Model as CustomModel } from "../base/extensions/public.ts";
import type { PartialReply } from "./adapter.ts";
import { ADAPTERS } from "./adapters.ts";
import { createCustomModel } from "./custom.ts";
import { type Endpoint, resolveEndpoint } from "./endpoint.ts";
import { classifyFailedCall, isLongCacheRejected, isReasoningRejected, toModelError } from "./errors.ts";
import { isOpenAiModel } from "./families.ts";
import { normaliseRequest, withProviderCallIds } from "./history.ts";
import { withoutLargeBounds } from "./large-bounds.ts";
import {
  type AssistantMessage,
  type Message,
  type Model,
  ModelError,
  type ModelReply,
  type ModelRequest,
  type Usage,
} from "./model.ts";
import { getOutputLimits } from "./output-limits.ts";
import { findPrices, type Prices } from "./prices.ts";
import { parseCallsInText, withoutThinking } from "./text-calls.ts";
import { findReplacedIds, normaliseCalls } from "./tool-calls.ts";
import { assertPromptNotTruncated } from "./truncated-prompt.ts";
import { computeAbandonedUsage, computeUsage, createEmptyReply, hasReplyBegun } from "./usage.ts";

/** How a server answers a path that it does not have. */
const NO_SUCH_PATH = [404, 405, 501];

/**
 * Builds a `Model` without making a request. `secrets` holds its key and any proxy variables. Throws a `ModelError` if
 * a hosted service has no key.
 */
export async function openModel(choice: ModelChoice, secrets: Environment, custom: CustomModel[] = []): Promise<Model> {
  if (choice.provider === "custom" && !choice.baseUrl)
    return createCustomModel(choice, findExtension(custom, "model", choice.id));

  const endpoint = resolveEndpoint(choice, secrets);
  const model = await openEndpoint(endpoint);
  const { fallbackApi } = choice;
  return fallbackApi ? withFallbackApi(model, await openEndpoint({ ...endpoint, api: fallbackApi })) : model;
}

/** Tries `fallback` if the server seems not to have the preferred API, and then keeps to whichever has answered. */
function withFallbackApi(preferred: Model, fallback: Model): Model {
  let working: Model | undefined;

  async function completeWith(model: Model, args: Parameters<Model["complete"]>): Promise<ModelReply> {
    const reply = await model.complete(...args);
    working ??= model;
    return reply;
  }

  return {
    ...preferred,
    complete: (...args) =>
      working?.complete(...args) ??
      completeWith(preferred, args).catch((error: unknown) => {
        if (!(error instanceof ModelError) || !NO_SUCH_PATH.includes(error.status ?? 0)) throw error;
        return completeWith(fallback, args);
      }),
  };
}

async function openEndpoint(endpoint: Endpoint): Promise<Model> {
  const [adapter, prices] = await Promise.all([ADAPTERS[endpoint.api](endpoint), findPrices(endpoint)]);
  const contextWindow = endpoint.contextWindow ?? prices.contextWindow;
  const withRefusedReasoning = new WeakSet<Message>();
  const keepsNative = (message: AssistantMessage) =>
    message.native?.source === getNativeSource(endpoint) && !withRefusedReasoning.has(message);
  let hasLongCache = true;

  async function complete(
    asked: ModelRequest,
    signal: AbortSignal,
    onAbort?: (usage: Usage) => void,
  ): Promise<ModelReply> {
    signal.throwIfAborted();

    const request = hasLongCache ? asked : { ...asked, longCache: false };
    const simplified = ["compatible", "gemini"].includes(endpoint.service) ? withoutLargeBounds(request) : request;
    const sendable = withProviderCallIds(normaliseRequest(simplified, keepsNative));
    const reply = createEmptyReply();
    let failure: unknown = new Error("the stream ended before the reply did");
    try {
      await withOwnSignal(signal, (own) => adapter(sendable, reply, own));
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
      if (!hasReplyBegun(reply) && request.longCache && isLongCacheRejected(failure)) {
        hasLongCache = false;
        return complete(request, signal, onAbort);
      }
      throw toModelError(failure, endpoint, getFailedCallUsage(failure, reply, request, prices));
    }

    const usage = computeUsage(reply, request, prices);
    if (endpoint.service === "compatible") assertPromptNotTruncated(endpoint.spec, request, usage);
    return { message: toAssistantMessage(reply, request, endpoint), stop: reply.stop, usage };
  }

  return { ...prices, ...getOutputLimits(endpoint, contextWindow), spec: endpoint.spec, contextWindow, complete };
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

  const calls = normaliseCalls([...reply.calls, ...recovered], request.messages, reply.stop === "cut_off");
  // Messages and OpenAI's models refuse an irregular id even when their own gateway wrote it.
  const takesOwnIds = endpoint.api !== "anthropic" && !isOpenAiModel(endpoint.id);
  const callIds = takesOwnIds ? findReplacedIds(reply.calls, calls) : undefined;
  const native = { source: getNativeSource(endpoint), data: reply.native, ...(callIds && { callIds }) };

  return {
    role: "assistant",
    text: recovered.length > 0 ? "" : text,
    calls,
    ...((reply.native !== undefined || callIds) && { native }),
  };
}

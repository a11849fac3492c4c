import type { ModelChoice } from "../config/model-choice.ts";
import { findNamed } from "../extensions/load.ts";
import type { Model as CustomModel } from "../extensions/public.ts";
import type { Adapter, Draft } from "./adapter.ts";
import { customModel } from "./custom.ts";
import { refuseCutPrompt } from "./cut-prompt.ts";
import { describeEndpoint, type Endpoint } from "./endpoint.ts";
import { endOf, faultOf, refusesReasoning } from "./faults.ts";
import { sendable } from "./history.ts";
import { withoutLargeBounds } from "./large-bounds.ts";
import type { AssistantMessage, Message, Model, ModelReply, ModelRequest, Usage } from "./model.ts";
import { findPrices, type Prices } from "./prices.ts";
import { callsInText, withoutThinking } from "./text-calls.ts";
import { settleCalls } from "./tool-calls.ts";
import { abandonedUsage, emptyDraft, hasBegun, usageOf } from "./usage.ts";

/** Reasoning counts towards the cap, and one that is too low buys a reply with nothing else in it. */
const REASONING_OUTPUT_TOKENS = 32_000;
/** The most that GPT-4o takes. */
const HOSTED_OUTPUT_TOKENS = 16_384;
const LOCAL_OUTPUT_TOKENS = 8192;
const TAKES_LONG_REPLIES = /(^|\/)(claude-(?!3)|gpt-[5-9](?!.*chat)|o[1-9]|deepseek-(flash|v4))/;

/** Makes no request. Throws a `ModelError` when a hosted service has no key. */
export async function openModel(
  choice: ModelChoice,
  key: string | undefined,
  custom: CustomModel[] = [],
): Promise<Model> {
  if (choice.provider === "custom" && !choice.baseUrl)
    return customModel(choice, findNamed(custom, "model", choice.id));

  const endpoint = describeEndpoint(choice, key);
  const [adapter, prices] = await Promise.all([loadAdapter(endpoint), findPrices(endpoint)]);
  const contextWindow = choice.contextWindow ?? prices.contextWindow;
  const withRefusedReasoning = new WeakSet<Message>();
  const keepsNative = (message: AssistantMessage) =>
    message.native?.source === sourceOf(endpoint) && !withRefusedReasoning.has(message);

  async function complete(
    request: ModelRequest,
    signal: AbortSignal,
    onAbort?: (usage: Usage) => void,
  ): Promise<ModelReply> {
    signal.throwIfAborted();

    const fitted = endpoint.service === "compatible" ? withoutLargeBounds(request) : request;
    const draft = emptyDraft();
    let failure: unknown = new Error("the stream ended before the reply did");
    try {
      await withOwnSignal(signal, (own) => adapter(sendable(fitted, keepsNative), draft, own));
    } catch (error) {
      failure = error;
    }

    // The SDKs' streams end quietly on an abort and on an early close, so only the terminal event proves a reply.
    if (signal.aborted) onAbort?.(abandonedUsage(request, prices, draft));
    signal.throwIfAborted();
    if (!draft.stop) {
      const reasoned = request.messages.filter((message) => message.role === "assistant" && keepsNative(message));
      // Such a refusal costs nothing, and would be the answer to every later request of the conversation.
      if (!hasBegun(draft) && reasoned.length > 0 && refusesReasoning(failure)) {
        for (const message of reasoned) withRefusedReasoning.add(message);
        return complete(request, signal, onAbort);
      }
      throw faultOf(failure, endpoint, usageOfFailure(failure, draft, request, prices));
    }

    const usage = usageOf(draft, request, prices);
    if (endpoint.service === "compatible") refuseCutPrompt(choice.spec, request, usage);
    return { message: assistantMessageOf(draft, request, endpoint), stop: draft.stop, usage };
  }

  return {
    ...prices,
    spec: choice.spec,
    contextWindow,
    maxOutputTokens: choice.maxOutputTokens ?? defaultOutputTokens(endpoint, contextWindow),
    complete,
  };
}

/** What a failed call may be billed for. */
function usageOfFailure(failure: unknown, draft: Draft, request: ModelRequest, prices: Prices): Usage | undefined {
  switch (endOf(failure)) {
    case "not_sent":
      return undefined;
    case "provider_error":
      return hasBegun(draft) ? usageOf(draft, request, prices) : undefined;
    case "stalled":
      return abandonedUsage(request, prices, draft);
    case "connection_lost":
      // A server that is restarting hangs up like this before any reply, so then only the prompt is counted.
      return { ...abandonedUsage(request, prices, draft), abandoned: hasBegun(draft) };
  }
}

/** Loaded on demand, so that a run pays for the start-up of one SDK at most. */
async function loadAdapter(endpoint: Endpoint): Promise<Adapter> {
  switch (endpoint.api) {
    case "anthropic":
      return (await import("./anthropic/messages.ts")).messagesAdapter(endpoint);
    case "responses":
      return (await import("./openai/responses.ts")).responsesAdapter(endpoint);
    case "chat":
      return (await import("./openai/chat.ts")).chatAdapter(endpoint);
  }
}

/** The OpenAI SDK never removes its listener, and the caller's signal may last for hundreds of calls. */
async function withOwnSignal(signal: AbortSignal, run: (own: AbortSignal) => Promise<void>): Promise<void> {
  const controller = new AbortController();
  const abort = () => controller.abort();

  signal.addEventListener("abort", abort);
  await run(controller.signal).finally(() => signal.removeEventListener("abort", abort));
}

function defaultOutputTokens({ id, local }: Endpoint, contextWindow: number | null): number {
  const hosted = TAKES_LONG_REPLIES.test(id) ? REASONING_OUTPUT_TOKENS : HOSTED_OUTPUT_TOKENS;
  const usual = local ? LOCAL_OUTPUT_TOKENS : hosted;
  return contextWindow ? Math.min(usual, Math.ceil(contextWindow / 4)) : usual;
}

function sourceOf({ api, spec }: Endpoint): string {
  return `${api}:${spec}`;
}

function assistantMessageOf(draft: Draft, request: ModelRequest, endpoint: Endpoint): AssistantMessage {
  if (draft.stop === "refused") return { role: "assistant", text: draft.text, calls: [] };

  // The vendors' own servers always tell text, reasoning and calls apart.
  const mayMix = endpoint.service !== "anthropic" && endpoint.service !== "openai";
  const text = mayMix ? withoutThinking(draft.text) : draft.text;
  const mayHoldCalls = mayMix && draft.stop === "finished" && draft.calls.length === 0;
  const recovered = mayHoldCalls ? callsInText(text, request.tools) : [];

  return {
    role: "assistant",
    text: recovered.length > 0 ? "" : text,
    calls: settleCalls([...draft.calls, ...recovered], request.messages, draft.stop === "cut_off"),
    ...(draft.native !== undefined && { native: { source: sourceOf(endpoint), data: draft.native } }),
  };
}

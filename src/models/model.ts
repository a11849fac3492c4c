import { ActionableError } from "../base/errors.ts";
import type { NextStep } from "../base/next-step.ts";

/**
 * A language model and its prices. `openModel` builds one from the user's settings. To support another API, you only
 * write an `ApiAdapter`: see adapter.ts.
 */
export interface Model {
  /** The name that users give it, in the form `provider/id`. */
  readonly spec: string;
  /** In tokens. Null when unknown. */
  readonly contextWindow: number | null;
  /** The usual limit on a reply. */
  readonly maxOutputTokens: number;
  /** The most that the limit is raised to after a reply was cut off. */
  readonly highestOutputTokens: number;
  /** A prompt of more tokens is billed at a higher rate. Null if there is no such rate, or the user accepts it. */
  readonly longPromptTokens: number | null;
  /** True if the price is unknown and may not be zero. Spending limits then use an assumed price. */
  readonly isPriceAssumed: boolean;
  cost(counts: TokenCounts): Pick<Usage, "costUsd" | "assumedUsd">;
  /** The most, in USD, that a call of this size can count against the spending limits. */
  worstCost(inputTokens: number, outputTokens: number, longCache?: boolean): number;
  /**
   * Sends one request, without retrying, and throws a `ModelError` if it fails. If the signal aborts, it reports the
   * usage so far to `onAbort` and throws the signal's reason.
   */
  complete(request: ModelRequest, signal: AbortSignal, onAbort?: (usage: Usage) => void): Promise<ModelReply>;
}

export interface ToolCall {
  /** Unique in its conversation, and valid for every API. */
  id: string;
  name: string;
  /** Always a JSON object, so that the history stays valid. Empty when there is a `problem`. */
  args: Record<string, unknown>;
  /** Tells the model why the call cannot run, for example because its arguments were cut off. */
  problem?: string;
}

export interface ToolResult {
  callId: string;
  text: string;
  failed: boolean;
}

export interface AssistantMessage {
  role: "assistant";
  text: string;
  calls: ToolCall[];
  /** Data that the provider needs back unchanged, such as reasoning blocks. Only the adapter that wrote it reads it. */
  native?: {
    source: string;
    data: unknown;
    /** The provider's own id for each call whose id was replaced, because other APIs would refuse it. */
    callIds?: Record<string, string>;
  };
}

/** Plain JSON. Each call of an assistant message is answered by the tool messages that directly follow it. */
export type Message = { role: "user"; text: string } | AssistantMessage | ({ role: "tool" } & ToolResult);

export interface ToolDefinition {
  name: string;
  description: string;
  /** JSON Schema for an object. */
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  messages: Message[];
  tools: ToolDefinition[];
  maxOutputTokens: number;
  /** Asks Claude to cache the prompt for an hour instead of five minutes, at a higher price. */
  longCache?: boolean;
}

/** What the provider counted. */
export interface TokenCounts {
  /** The whole prompt, cached parts included. */
  inputTokens: number;
  /** Thinking included. */
  outputTokens: number;
  /** The thinking tokens, if the provider counted them separately from the reply. */
  thinkingTokens?: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  /** The part of `cacheWriteTokens` that is kept for an hour. */
  longCacheWriteTokens?: number;
  /** What the provider says that it charged. */
  billedUsd?: number;
}

export interface Usage extends Omit<TokenCounts, "billedUsd" | "longCacheWriteTokens"> {
  /** Null when the price is unknown. */
  costUsd: number | null;
  /** What the limits count when the real cost is unknown: the assumed price, or the worst case for a lost reply. */
  assumedUsd?: number;
  /** The provider gave no counts, so they were estimated from the length of the text. */
  estimated: boolean;
  /** goald stopped waiting for the reply, but the provider may still finish and bill it. */
  abandoned?: boolean;
  /** No part of a reply arrived. */
  unanswered?: boolean;
}

export interface ModelReply {
  message: AssistantMessage;
  stop: "finished" | "cut_off" | "refused";
  usage: Usage;
}

export type ModelFault =
  /** A missing or rejected key, or an empty quota. */
  | "credentials"
  | "rate_limit"
  /** Worth another try: a server error, a lost connection, a stalled or cut stream. */
  | "outage"
  /** No connection could be made although the machine has a network: an unknown host, a closed port, a bad certificate. */
  | "unreachable"
  | "context_full"
  /** The provider's safety filter stopped the request. Another model may take it. */
  | "flagged"
  /** The provider will never take this request: an unknown model, a bad parameter. */
  | "rejected";

/** A failed model call. The message gives the cause and a fix, and never contains a key. */
export class ModelError extends ActionableError {
  readonly fault: ModelFault;
  /** The HTTP status, if the provider answered with one. */
  readonly status: number | undefined;
  readonly retryAfterMs: number | undefined;
  /** What the call used, if the provider may bill for it. */
  readonly usage: Usage | undefined;

  constructor(
    fault: ModelFault,
    message: string,
    details: { status?: number; retryAfterMs?: number; usage?: Usage; nextSteps?: NextStep[] } = {},
  ) {
    super(message, details.nextSteps);
    this.fault = fault;
    this.status = details.status;
    this.retryAfterMs = details.retryAfterMs;
    this.usage = details.usage;
  }
}

import type { ModelReply, ModelRequest, TokenCounts } from "./model.ts";

/** A tool call as the model wrote it. The id, name and JSON may all be invalid. */
export interface RawToolCall {
  id: string;
  name: string;
  json: string;
}

/** The part of a reply that has arrived so far. */
export interface PartialReply {
  text: string;
  /** Used only to estimate the output tokens when the provider gives no counts. */
  reasoning: string;
  calls: RawToolCall[];
  counts?: TokenCounts;
  native?: unknown;
  /** Set this only at the stream's final event. A reply without it counts as failed. */
  stop?: ModelReply["stop"];
}

/**
 * Sends a request to one API, and fills in `reply` as the response streams in, so that a broken stream still shows what
 * was spent. It lets the SDK's errors through. `openModel` does the rest: it repairs tool calls, computes the cost and
 * explains errors. Any `native` data in the request was written by this adapter for this model.
 *
 * To add one, list it in `ADAPTERS` in adapters.ts. conformance.test.ts runs every entry of that table.
 */
export type ApiAdapter = (request: ModelRequest, reply: PartialReply, signal: AbortSignal) => Promise<void>;

/** An error event inside a stream, for which the SDK does not throw. It has the same shape as the SDKs' own errors. */
export class StreamFailure extends Error {
  readonly error: { code: string | null; message: string };

  constructor(code: string | null, message: string) {
    super(message);
    this.error = { code, message };
  }
}

import type { ModelReply, ModelRequest, TokenCounts } from "./model.ts";

/** A call as the model wrote it. */
export interface RawToolCall {
  id: string;
  name: string;
  json: string;
}

/** A reply so far. */
export interface PartialReply {
  text: string;
  /** Only measured, for a provider that gives no counts. */
  reasoning: string;
  calls: RawToolCall[];
  counts?: TokenCounts;
  native?: unknown;
  /** Set by the stream's terminal event, and by nothing else. */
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

/** A failure that came inside a stream and that the SDK does not throw, in the shape of those that it does. */
export class StreamFailure extends Error {
  readonly error: { code: string | null; message: string };

  constructor(code: string | null, message: string) {
    super(message);
    this.error = { code, message };
  }
}

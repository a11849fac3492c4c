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
 * Translates one API. It fills the draft in as events arrive, so that a broken stream still shows what was spent.
 * Any `native` in the request is one that this adapter wrote for this model.
 */
export type ApiAdapter = (request: ModelRequest, draft: PartialReply, signal: AbortSignal) => Promise<void>;

/** A failure that came inside a stream and that the SDK does not throw, in the shape of those that it does. */
export class StreamFailure extends Error {
  readonly error: { code: string | null; message: string };

  constructor(code: string | null, message: string) {
    super(message);
    this.error = { code, message };
  }
}

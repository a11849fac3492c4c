export interface ScriptedCall {
  name: string;
  /** A string is sent as it is, so it can be bad JSON. */
  args: unknown;
  id?: string;
}

export interface Flags {
  /** Comes before the answer, and must be sent back as the API demands. */
  reasoning?: string;
  /** Stops at the output cap, halfway through the last call. */
  cutOff?: boolean;
  refusal?: boolean;
  /** Messages only: why it was refused. */
  explanation?: string;
  /** Goes silent before the end, with the connection open. */
  stall?: boolean;
  /** Destroys the connection before the end. */
  drop?: boolean;
  /** Closes cleanly before the end. */
  endEarly?: boolean;
  /** Sends an error of this type before the end, after HTTP 200. */
  streamError?: string;
  /** Sends nothing but pings for this many milliseconds first. */
  pingMs?: number;
  noUsage?: boolean;
  /** In place of the request's size and 20 output tokens. `input` includes the cached parts. */
  usage?: { input?: number; output?: number; cacheRead?: number; cacheWrite?: number; cost?: number };
  /** Chat Completions only: fields to add to the usage, or replace in it, for a vendor's own way to bill. */
  usageFields?: object;
  /** In place of the API's usual stop reason, or status. */
  stopReason?: string;
  /** Chat Completions only: raw deltas to send first, for a server's quirks. */
  deltas?: object[];
}

export interface Reply extends Flags {
  text?: string;
  calls?: ScriptedCall[];
  hang?: boolean;
  error?: Refusal;
}

export interface Refusal {
  status: number;
  type: string;
  message: string;
  code?: string;
  headers?: Record<string, string>;
  /** In place of the API's usual body, for a server's quirks. */
  body?: unknown;
}

export function say(text: string, flags: Flags = {}): Reply {
  return { text, ...flags };
}

export function call(name: string, args: unknown = {}, flags: Flags = {}): Reply {
  return { calls: [{ name, args }], ...flags };
}

/** Several replies as one turn: all of their calls, with any text and flags. */
export function calls(...replies: Reply[]): Reply {
  return { ...Object.assign({}, ...replies), calls: replies.flatMap((reply) => reply.calls ?? []) };
}

export function httpError(status: number, type: string, headers: Record<string, string> = {}, message = type): Reply {
  return { error: { status, type, code: type, message, headers } };
}

/** Never answers. */
export function hang(): Reply {
  return { hang: true };
}

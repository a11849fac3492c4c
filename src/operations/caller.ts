import type { Warn } from "../base/next-step.ts";
import type { Event } from "../state/trace/event.ts";

/** Who is asking for an operation: one command, HTTP request or MCP call, or a background job of the daemon. */
export interface Caller {
  /** The working directory, from which the project is found. */
  folder: string;
  env: NodeJS.ProcessEnv;
  /** True when `env` is a long-running server's. Existing goals and schedules then keep their own environment. */
  isServer?: boolean;
  /** Aborted when the caller cancels the request. */
  signal: AbortSignal;
  warn: Warn;
  /** Receives progress events from work that runs in this process, such as the checks before `apply`. */
  watch?(event: Event): void;
  /** Asks a yes-or-no question. Absent when nobody is there to answer. */
  confirm?(question: string): Promise<boolean>;
  /** If present, this is called to run a daemon inside the caller's process, instead of spawning one. */
  hostDaemon?(): Promise<void>;
}

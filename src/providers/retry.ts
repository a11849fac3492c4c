import { setTimeout as sleep } from "node:timers/promises";
import { ModelError } from "./model.ts";

const TRIES = 4;
/** A longer wait is better spent with the goal parked than with a worker held. */
const LONGEST_WAIT_MS = 20_000;

interface RetryOptions {
  signal: AbortSignal;
  onRetry(error: ModelError, waitMs: number): void;
  firstWaitMs?: number;
}

/** The only place that repeats a model call: the SDKs' own retries are off. */
export async function withRetries<T>(call: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { signal, firstWaitMs = 1000 } = options;

  for (let tries = 1; ; tries++) {
    signal.throwIfAborted();
    try {
      return await call();
    } catch (error) {
      if (tries === TRIES || !passesSoon(error)) throw error;

      // The jitter keeps workers that failed together from coming back together.
      const backoff = firstWaitMs * 2 ** (tries - 1) * (0.75 + Math.random() / 2);
      const waitMs = Math.ceil(Math.max(backoff, error.retryAfterMs ?? 0));

      options.onRetry(error, waitMs);
      await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}

function passesSoon(error: unknown): error is ModelError {
  if (!(error instanceof ModelError)) return false;
  return (error.fault === "outage" || error.fault === "rate_limit") && (error.retryAfterMs ?? 0) <= LONGEST_WAIT_MS;
}

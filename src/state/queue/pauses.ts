import type { ModelChoice } from "../../base/config/model-choice.ts";
import type { Store } from "../store/store.ts";

/** After a fault such as a rate limit, no goal calls the provider before `until`. */
export interface ProviderPause {
  provider: string;
  until: number;
  /** The number of consecutive faults. */
  faults: number;
  why: string;
}

const FIRST_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 15 * 60_000;
/** Each pause is twice as long as the last, so this many faults take about three hours. */
export const MAX_FAULTS = 20;

const getProviderName = ({ provider, baseUrl }: ModelChoice) =>
  baseUrl ? new URL(baseUrl).host : provider.replace(/^openai-.*/, "openai");

/** The key of a model's pause. A fallback model at the same provider has its own, or it would never be called. */
export function getPauseKey(choice: ModelChoice, choices: ModelChoice[]): string {
  const provider = getProviderName(choice);
  const first = choices.find((each) => getProviderName(each) === provider);
  return first?.id === choice.id ? provider : `${provider} (${choice.id})`;
}

export const listActivePauses = (store: Store, now: number) =>
  store.sql<ProviderPause>("SELECT * FROM provider_pauses WHERE until > ?").all(now);

interface PauseCause {
  provider: string;
  why: string;
  retryAfterMs?: number;
  hasFallback?: boolean;
  /** Set when no connection could be made: how many such faults in a row to tolerate. */
  maxFailedConnections?: number;
}

/**
 * Starts or extends a provider's pause. Returns false when the provider has failed too often to keep waiting. A
 * provider with a fallback is never given up on, because no goal is waiting for it.
 */
export function pauseProvider(store: Store, fault: PauseCause, now: number): boolean {
  const { provider, why, retryAfterMs, hasFallback, maxFailedConnections } = fault;
  const last = store
    .sql<ProviderPause & { failed_connections: number }>(
      "SELECT * FROM provider_pauses WHERE provider = ? AND until > ?",
    )
    .get(provider, now - 4 * MAX_PAUSE_MS);

  // A fault during a pause comes from a call that started before it, so it does not count again.
  const step = last && last.until > now ? 0 : 1;
  const faults = (last?.faults ?? 0) + step;
  const failedConnections = maxFailedConnections === undefined ? 0 : (last?.failed_connections ?? 0) + step;
  const isExhausted = faults > MAX_FAULTS || failedConnections > (maxFailedConnections ?? 0);
  if (isExhausted && !hasFallback) return false;

  const waitMs = Math.min(retryAfterMs ?? FIRST_PAUSE_MS * 2 ** ((failedConnections || faults) - 1), MAX_PAUSE_MS);
  const until = Math.max(last?.until ?? 0, now + Math.ceil(Math.max(waitMs, FIRST_PAUSE_MS)));
  store
    .sql("REPLACE INTO provider_pauses (provider, until, faults, why, failed_connections) VALUES (?, ?, ?, ?, ?)")
    .run(provider, until, faults, why, failedConnections);
  return true;
}

/** Ends these models' pauses now. All goals that wait on a pause are woken, and wait again if theirs still holds. */
export function liftPauses(store: Store, choices: ModelChoice[], now: number): void {
  const lift = store.sql("DELETE FROM provider_pauses WHERE provider = ?");
  const lifted = choices.filter((choice) => lift.run(getPauseKey(choice, choices)).changes);
  if (lifted.length)
    store.sql("UPDATE goals SET resume_at = ? WHERE resume_at IS NOT NULL AND reason = 'rate_limit'").run(now);
}

/** Resets the fault count after a successful call. A pause that is still active came from a later call, and stays. */
export function clearProviderFaults(store: Store, provider: string, now: number): void {
  store.sql("DELETE FROM provider_pauses WHERE provider = ? AND until <= ?").run(provider, now);
}

/** Resets the fault count of providers that were given up on. Otherwise a retry would fail at their first fault. */
export function resetRetryBudget(store: Store, choices: ModelChoice[]): void {
  const reset = store.sql(
    `UPDATE provider_pauses SET faults = 0, failed_connections = 0
     WHERE provider = ? AND (faults >= ? OR failed_connections > 0)`,
  );
  for (const choice of choices) reset.run(getPauseKey(choice, choices), MAX_FAULTS);
}

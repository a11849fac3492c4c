import type { Usage } from "../providers/model.ts";
import type { Store } from "../store/store.ts";

export interface Spending {
  modelCalls: number;
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  /** Null once any call's price is unknown. */
  costUsd: number | null;
  /** The cost of the calls whose price is known, which is what the cap can hold. */
  knownCostUsd: number;
  /** Some counts come from the length of the text, because the provider gave none. */
  estimated: boolean;
}

/** A call of no goal counts towards the day only. */
export function recordCall(store: Store, goalId: number | null, role: string, model: string, usage: Usage): void {
  const { inputTokens, outputTokens, cacheReadTokens, costUsd, estimated } = usage;
  store
    .sql(
      `INSERT INTO model_calls (goal_id, time, role, model, input_tokens, output_tokens, cache_read_tokens, cost_usd, estimated)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    )
    .run(goalId, Date.now(), role, model, inputTokens, outputTokens, cacheReadTokens, costUsd, Number(estimated));
}

/** Copies a trial's calls from its scratch store, as calls of no goal, but for the first so many. */
export function adoptCalls(store: Store, scratch: Store, skip: number): void {
  const columns = "time, role, model, input_tokens, output_tokens, cache_read_tokens, cost_usd, estimated";
  const calls = scratch
    .sql<unknown[]>(`SELECT ${columns} FROM model_calls ORDER BY rowid LIMIT -1 OFFSET ?`)
    .raw()
    .all(skip);
  const insert = store.sql(`INSERT INTO model_calls (${columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`);
  store.write(() => {
    for (const call of calls) insert.run(...call);
  });
}

export const spendingOf = (store: Store, goalId: number) => total(store, "goal_id = ?", goalId);

export const spendingOfRole = (store: Store, goalId: number, role: string) =>
  total(store, "goal_id = ? AND role = ?", goalId, role);

export const spendingSince = (store: Store, time: number) => total(store, "time >= ?", time);

/** On this machine's clock. */
export const lastMidnight = () => new Date().setHours(0, 0, 0, 0);

export const spendingToday = (store: Store) => spendingSince(store, lastMidnight());

/** The known cost of the calls since a time, up to and with one call. */
export interface RunningCost {
  since: number;
  lastCall: number;
  costUsd: number;
}

/** Given an earlier sum from the same time on, it reads only the calls after that. */
export function costSince(store: Store, since: number, earlier?: RunningCost): RunningCost {
  const known = earlier?.since === since ? earlier : undefined;
  const calls = known ? "NOT INDEXED WHERE id > :after AND" : "WHERE";
  return store
    .sql(
      `SELECT :since AS since, coalesce((SELECT max(id) FROM model_calls), 0) AS lastCall,
         :cost + total(cost_usd) AS costUsd
       FROM model_calls ${calls} time >= :since`,
    )
    .get({ since, after: known?.lastCall, cost: known?.costUsd ?? 0 }) as RunningCost;
}

/** What each role spent with each model, in the order of their first calls. */
export function spendingByRole(store: Store, goalId: number) {
  const sql = "SELECT role, model FROM model_calls WHERE goal_id = ? GROUP BY role, model ORDER BY min(rowid)";
  return store
    .sql<{ role: string; model: string }>(sql)
    .all(goalId)
    .map(({ role, model }) => ({
      role,
      model,
      ...total(store, "goal_id = ? AND role = ? AND model = ?", goalId, role, model),
    }));
}

function total(store: Store, condition: string, ...values: unknown[]): Spending {
  const totals = store
    .sql(
      `SELECT count(*) AS modelCalls, total(input_tokens) AS inputTokens, total(output_tokens) AS outputTokens,
         total(cache_read_tokens) AS cacheReadTokens, iif(count(cost_usd) = count(*), total(cost_usd), NULL) AS costUsd,
         total(cost_usd) AS knownCostUsd, total(estimated) AS estimated
       FROM model_calls WHERE ${condition}`,
    )
    .get(...values) as Spending;
  return { ...totals, estimated: Boolean(totals.estimated) };
}

import type { Usage } from "../../models/model.ts";
import type { Store } from "../store/store.ts";

export interface Spending {
  /** The calls that a provider answered, at least in part. The other figures also include unanswered calls. */
  modelCalls: number;
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  /** Null once any call's price is unknown. */
  costUsd: number | null;
  /** The cost of the calls whose price is known. */
  knownCostUsd: number;
  /** What the token cap counts. */
  countedTokens: number;
  /** What the cost caps count: known costs, and assumed ones for the rest. */
  countedUsd: number;
  /** Whether some token counts were estimated from text length, because the provider reported none. */
  estimated: boolean;
}

/**
 * Each step reads the whole conversation from the provider's cache again. Such tokens cost about a tenth of the price.
 */
const CACHE_READ_WEIGHT = 0.1;

export const countedTokens = (usage: Pick<Usage, "inputTokens" | "outputTokens" | "cacheReadTokens">) =>
  Math.ceil(usage.inputTokens - usage.cacheReadTokens + usage.cacheReadTokens * CACHE_READ_WEIGHT + usage.outputTokens);

export const countedUsd = ({ costUsd, assumedUsd }: Usage) => Math.max(costUsd ?? 0, assumedUsd ?? 0);
const COUNTED_USD = "max(coalesce(cost_usd, 0), assumed_usd)";

const COLUMNS =
  "time, role, model, input_tokens, output_tokens, cache_read_tokens, cost_usd, assumed_usd, estimated, answered";
const VALUES = "?, ?, ?, ?, ?, ?, ?, ?, ?, ?";

/** A call without a goal, or whose goal was deleted, counts only towards the daily total. */
export function recordCall(
  store: Store,
  goalId: number | null,
  role: string,
  model: string,
  usage: Usage,
  time = Date.now(),
): void {
  const { inputTokens, outputTokens, cacheReadTokens, costUsd, assumedUsd = 0, estimated, unanswered } = usage;
  const amounts = [inputTokens, outputTokens, cacheReadTokens, costUsd, assumedUsd];
  store
    .sql(`INSERT INTO model_calls (goal_id, ${COLUMNS}) VALUES ((SELECT id FROM goals WHERE id = ?), ${VALUES})`)
    .run(goalId, time, role, model, ...amounts, Number(estimated), Number(!unanswered));
}

/** Copies an eval trial's calls from its scratch store, skipping the first `skip`. Returns how many it copied. */
export function copyTrialCalls(store: Store, scratch: Store, skip: number): number {
  const calls = scratch
    .sql<unknown[]>(`SELECT ${COLUMNS} FROM model_calls ORDER BY rowid LIMIT -1 OFFSET ?`)
    .raw()
    .all(skip);
  const insert = store.sql(`INSERT INTO model_calls (${COLUMNS}) VALUES (${VALUES})`);
  if (calls.length > 0) store.write(() => calls.map((call) => insert.run(...call)));
  return calls.length;
}

export const sumGoalSpending = (store: Store, goalId: number) => sumSpending(store, "goal_id = ?", goalId);

export const sumSpendingOfGoals = (store: Store, goals: { id: number }[]) =>
  sumSpending(store, "goal_id IN (SELECT value FROM json_each(?))", JSON.stringify(goals.map(({ id }) => id)));

export const sumRoleSpending = (store: Store, goalId: number, role: string) =>
  sumSpending(store, "goal_id = ? AND role = ?", goalId, role);

export const sumSpendingSince = (store: Store, time: number) => sumSpending(store, "time >= ?", time);

export const sumProjectSpending = (store: Store, project: string, since: number) =>
  sumSpending(store, "time >= ? AND goal_id IN (SELECT id FROM goals WHERE project = ?)", since, project);

/** In local time. */
export const lastMidnight = () => new Date().setHours(0, 0, 0, 0);

export const sumSpendingToday = (store: Store) => sumSpendingSince(store, lastMidnight());

/** The cost that counts against the caps, for the calls from the time `since` up to the one with the id `lastCall`. */
export interface RunningCost {
  since: number;
  lastCall: number;
  costUsd: number;
}

/** Given an earlier result for the same `since`, it reads only the calls that were recorded after that result. */
export function sumCostSince(store: Store, since: number, earlier?: RunningCost): RunningCost {
  const known = earlier?.since === since ? earlier : undefined;
  const calls = known ? "NOT INDEXED WHERE id > :after AND" : "WHERE";
  return store
    .sql(
      `SELECT :since AS since, coalesce((SELECT max(id) FROM model_calls), 0) AS lastCall,
         :cost + total(${COUNTED_USD}) AS costUsd
       FROM model_calls ${calls} time >= :since`,
    )
    .get({ since, after: known?.lastCall, cost: known?.costUsd ?? 0 }) as RunningCost;
}

/** What each role spent with each model, in the order of their first calls. */
export function sumSpendingByRole(store: Store, goalId: number) {
  const sql = "SELECT role, model FROM model_calls WHERE goal_id = ? GROUP BY role, model ORDER BY min(rowid)";
  return store
    .sql<{ role: string; model: string }>(sql)
    .all(goalId)
    .map(({ role, model }) => ({
      role,
      model,
      ...sumSpending(store, "goal_id = ? AND role = ? AND model = ?", goalId, role, model),
    }));
}

function sumSpending(store: Store, condition: string, ...values: unknown[]): Spending {
  const totals = store
    .sql(
      `SELECT total(answered) AS modelCalls, total(input_tokens) AS inputTokens, total(output_tokens) AS outputTokens,
         total(cache_read_tokens) AS cacheReadTokens, iif(count(cost_usd) = count(*), total(cost_usd), NULL) AS costUsd,
         total(cost_usd) AS knownCostUsd, total(${COUNTED_USD}) AS countedUsd, total(estimated) AS estimated
       FROM model_calls WHERE ${condition}`,
    )
    .get(...values) as Omit<Spending, "countedTokens">;
  return { ...totals, countedTokens: countedTokens(totals), estimated: Boolean(totals.estimated) };
}

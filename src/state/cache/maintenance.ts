import type { CacheSettings } from "../../base/config/settings.ts";
import type { Store } from "../store/store.ts";
import { CACHE_LAYERS, type CacheLayer } from "./entries.ts";

// Keeps, drops and counts cache entries. Call the functions that write inside a transaction.

const OF_ATTEMPT = "cache_uses.goal_id = :goalId AND (:attempt IS NULL OR instr(attempt || '.', :attempt || '.') = 1)";

/** Drops the entries that a failed attempt and its subtasks created or used. A null attempt means the whole goal. */
export function dropFailedEntries(store: Store, goalId: number, attempt: string | null): void {
  store
    .sql(
      `UPDATE cache_totals SET rejected = rejected + (
         SELECT count(*) FROM cache_uses JOIN cache_entries ON id = entry_id
         WHERE ${OF_ATTEMPT} AND was_served AND layer = cache_totals.layer)`,
    )
    .run({ goalId, attempt });
  store
    .sql(`DELETE FROM cache_entries WHERE id IN (SELECT entry_id FROM cache_uses WHERE ${OF_ATTEMPT})`)
    .run({ goalId, attempt });
}

/** Makes a done goal's entries servable. Only now do the goal's cache hits count as savings. */
export function keepGoalEntries(store: Store, goalId: number): void {
  store
    .sql(
      `UPDATE cache_totals
       SET saved_tokens = saved_tokens + tokens, saved_cost = saved_cost + cost, unpriced = unpriced + unknown
       FROM (SELECT layer, sum(tokens) AS tokens, total(cost_usd) AS cost, count(*) - count(cost_usd) AS unknown
             FROM cache_uses JOIN cache_entries ON id = entry_id
             WHERE cache_uses.goal_id = ? AND was_served GROUP BY layer) AS saved
       WHERE saved.layer = cache_totals.layer`,
    )
    .run(goalId);
  store
    .sql(
      "UPDATE cache_entries SET is_kept = 1, time = ? WHERE id IN (SELECT entry_id FROM cache_uses WHERE goal_id = ?)",
    )
    .run(Date.now(), goalId);
}

/**
 * Removes the entries behind a result that the user discarded. Goals that shared an entry with it lose theirs too,
 * because those hold the same work in another layer.
 */
export function evictGoalEntries(store: Store, goalId: number): void {
  store
    .sql(
      `WITH RECURSIVE kin (goal) AS (
         SELECT ? UNION
         SELECT other.goal_id FROM kin JOIN cache_uses AS own ON own.goal_id = goal JOIN cache_uses AS other USING (entry_id))
       DELETE FROM cache_entries WHERE id IN (SELECT entry_id FROM cache_uses WHERE goal_id IN kin)`,
    )
    .run(goalId);
}

/** Removes expired entries, and then the least recently used ones until the cache fits its size limit. */
export function trimCache(store: Store, { lifetime, megabytes }: CacheSettings): void {
  store.sql("DELETE FROM cache_entries WHERE time <= ?").run(Date.now() - lifetime);

  const size = store.sql<{ bytes: number }>("SELECT total(bytes) AS bytes FROM cache_totals");
  const dropOldest = store.sql(
    "DELETE FROM cache_entries WHERE id = (SELECT id FROM cache_entries ORDER BY time LIMIT 1)",
  );
  while ((size.get()?.bytes ?? 0) > megabytes * 1e6) {
    if (!dropOldest.run().changes) break;
  }
}

/** Returns how many entries it deleted. Without a layer, it clears all layers and the cached check results. */
export function deleteCacheEntries(store: Store, layer: CacheLayer | undefined): number {
  if (!layer) store.sql("DELETE FROM check_results").run();
  return store.sql("DELETE FROM cache_entries WHERE layer = coalesce(?, layer)").run(layer).changes;
}

export interface LayerTotals {
  entries: number;
  bytes: number;
  lookups: number;
  hits: number;
  /** Hits whose attempt then failed. */
  rejected: number;
  savedTokens: number;
  /** Null once a saved call's price is unknown. */
  savedCostUsd: number | null;
}

export function readCacheTotals(store: Store): Record<CacheLayer, LayerTotals> {
  const read = store.sql<LayerTotals>(
    `SELECT (SELECT count(*) FROM cache_entries WHERE layer = cache_totals.layer AND is_kept) AS entries, bytes, lookups,
       hits, rejected, saved_tokens AS savedTokens, iif(unpriced, NULL, saved_cost) AS savedCostUsd
     FROM cache_totals WHERE layer = ?`,
  );
  return Object.fromEntries(CACHE_LAYERS.map((layer) => [layer, read.get(layer)])) as Record<CacheLayer, LayerTotals>;
}

import { createHash } from "node:crypto";
import type { Store } from "../store/store.ts";

/** `exact` holds model replies, `pattern` holds plans, and `learned` holds verified fixes. */
export const CACHE_LAYERS = ["exact", "pattern", "learned"] as const;
export type CacheLayer = (typeof CACHE_LAYERS)[number];

export interface CacheEntry<Value> {
  id: number;
  layer: CacheLayer;
  /** The goal that created the entry. */
  goalId: number;
  /** When a goal that created or used the entry last finished as done. */
  time: number;
  value: Value;
}

export interface NewCacheEntry<Value> {
  layer: CacheLayer;
  key: string;
  project: string;
  /** A digest of the conditions, such as check findings, that another goal must share for the entry to apply. */
  situation?: string;
  /** The tokens and cost of creating the entry, which each hit saves. */
  tokens: number;
  costUsd: number | null;
  value: Value;
}

/**
 * An attempt that created or used an entry. If the attempt fails, the entry is dropped. A subtask's attempt name starts
 * with that of its plan, as in `1.a.0/2`.
 */
export interface CacheUse {
  goalId: number;
  attempt: string;
}

export const createCacheKey = (...parts: unknown[]) => createHash("sha256").update(JSON.stringify(parts)).digest("hex");

/** The newest 20 entries that match an SQL condition, have not expired, and come from a goal that is done. */
export function findCacheEntries<Value>(store: Store, lifetimeMs: number, condition: string, ...values: unknown[]) {
  return store
    .sql<CacheEntry<string>>(
      `SELECT id, layer, goal_id AS goalId, time, value FROM cache_entries
       WHERE is_kept AND time > ? AND ${condition} ORDER BY id DESC LIMIT 20`,
    )
    .all(Date.now() - lifetimeMs, ...values)
    .map((row): CacheEntry<Value> => ({ ...row, value: JSON.parse(row.value) }));
}

/**
 * Stores an entry, which is served only once its goal is done. Returns undefined if a servable entry has the same key.
 */
export function addCacheEntry<Value>(
  store: Store,
  entry: NewCacheEntry<Value>,
  use: CacheUse,
): CacheEntry<Value> | undefined {
  const { layer, key, project, situation, tokens, costUsd, value } = entry;
  const time = Date.now();
  store.sql("DELETE FROM cache_entries WHERE key = ? AND NOT is_kept").run(key);

  const added = store
    .sql<{ id: number }>(
      `INSERT OR IGNORE INTO cache_entries (layer, key, project, situation, goal_id, time, tokens, cost_usd, value)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
    )
    .get(layer, key, project, situation, use.goalId, time, tokens, costUsd, JSON.stringify(value));
  if (!added) return undefined;

  recordUse(store, added.id, use, false);
  return { id: added.id, layer, goalId: use.goalId, time, value };
}

/** Returns false, and counts nothing, if the entry was deleted meanwhile or this attempt has already used it. */
export function recordCacheHit(store: Store, { id, layer }: CacheEntry<unknown>, use: CacheUse): boolean {
  const isNew = recordUse(store, id, use, true);
  if (isNew) store.sql("UPDATE cache_totals SET lookups = lookups + 1, hits = hits + 1 WHERE layer = ?").run(layer);
  return isNew;
}

export function recordCacheMiss(store: Store, layer: CacheLayer): void {
  store.sql("UPDATE cache_totals SET lookups = lookups + 1 WHERE layer = ?").run(layer);
}

function recordUse(store: Store, entryId: number, { goalId, attempt }: CacheUse, wasServed: boolean): boolean {
  const sql = `INSERT OR IGNORE INTO cache_uses (goal_id, entry_id, attempt, was_served)
    SELECT ?, id, ?, ? FROM cache_entries WHERE id = ?`;
  return store.sql(sql).run(goalId, attempt, Number(wasServed), entryId).changes > 0;
}

import { createHash } from "node:crypto";
import type { Store } from "../store/store.ts";

/** Replies, plans and patches. */
export const CACHE_LAYERS = ["exact", "pattern", "learned"] as const;
export type CacheLayer = (typeof CACHE_LAYERS)[number];

export interface CacheEntry<Value> {
  id: number;
  layer: CacheLayer;
  /** The goal that made it. */
  goalId: number;
  /** When a goal that made or used it was last done. */
  time: number;
  value: Value;
}

export interface NewCacheEntry<Value> {
  layer: CacheLayer;
  key: string;
  project: string;
  /** What a goal must have in common with this one for the entry to apply. */
  situation?: string;
  /** What it took to make, and so what a hit saves. */
  tokens: number;
  costUsd: number | null;
  value: Value;
}

/** The attempt whose fate an entry shares. A subtask's attempt is named after that of its plan, as in `1.a.0/2`. */
export interface CacheUse {
  goalId: number;
  attempt: string;
}

export const createCacheKey = (...parts: unknown[]) => createHash("sha256").update(JSON.stringify(parts)).digest("hex");

/** Entries that may be served, the newest first unless the condition brings an order. */
export function findCacheEntries<Value>(store: Store, lifetimeMs: number, condition: string, ...values: unknown[]) {
  return store
    .sql<CacheEntry<string>>(
      `SELECT id, layer, goal_id AS goalId, time, value FROM cache_entries
       WHERE is_kept AND time > ? AND ${condition} ORDER BY id DESC LIMIT 20`,
    )
    .all(Date.now() - lifetimeMs, ...values)
    .map((row): CacheEntry<Value> => ({ ...row, value: JSON.parse(row.value) }));
}

/** Stores an entry that is not served until its goal is done. Undefined if a kept one has its key. */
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

/** Counts a hit. False if the entry has gone meanwhile, or this attempt has had it already. */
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

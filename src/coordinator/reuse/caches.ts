import {
  addCacheEntry,
  type CacheEntry,
  type CacheLayer,
  type NewCacheEntry,
  recordCacheHit,
  recordCacheMiss,
} from "../../state/cache/entries.ts";
import { dropFailedEntries, keepGoalEntries, trimCache } from "../../state/cache/maintenance.ts";
import { type Ending, isRealFailure } from "../../state/queue/ending.ts";
import type { Goal } from "../../state/queue/goal.ts";
import type { Store } from "../../state/store/store.ts";
import type { GoalWriter } from "../ports/goal-writer.ts";

/** One goal's access to the three cache layers: model replies (`exact`), plans (`pattern`) and fixes (`learned`). */
export interface GoalCaches {
  lifetimeMs: number;
  /** Records that an attempt used a cache entry. */
  serve(entry: CacheEntry<unknown>, attempt: string): void;
  miss(layer: CacheLayer): void;
  /** Stores an entry, unless it holds a secret. Other goals can use it once this goal is done. */
  offer<Value>(entry: Omit<NewCacheEntry<Value>, "project">, attempt: string): CacheEntry<Value> | undefined;
  /** Drops the entries that a rejected attempt created or used. */
  reject(attempt: string): void;
}

/** Returns undefined if the goal runs without caches. */
export function openGoalCaches(store: Store, goal: Goal, writer: GoalWriter): GoalCaches | undefined {
  if (!goal.spec.request.cache) return undefined;
  const { write, record, updateResult, redact } = writer;
  const { id: goalId, project } = goal;

  return {
    lifetimeMs: goal.spec.settings.cache.lifetime,

    serve: (entry, attempt) =>
      write(() => {
        if (!recordCacheHit(store, entry, { goalId, attempt })) return;
        const { layer } = entry;
        const { cache } = writer.result();
        updateResult({ cache: { ...cache, [layer]: cache[layer] + 1 } });
        record({ type: "cache.hit", layer, sourceGoalId: entry.goalId });
      }),

    miss: (layer) => write(() => recordCacheMiss(store, layer)),

    offer(entry, attempt) {
      if (JSON.stringify(redact(entry.value)) !== JSON.stringify(entry.value)) return undefined;
      return write(() => addCacheEntry(store, { ...entry, project }, { goalId, attempt }));
    },

    reject: (attempt) => write(() => dropFailedEntries(store, goalId, attempt)),
  };
}

/**
 * Keeps the entries of a goal that is done, and drops those of a failed one. Call it in the transaction that ends the
 * goal.
 */
export function settleCaches(store: Store, goal: Goal, ending: Ending): void {
  if (!goal.spec.request.cache) return;
  if (ending.status === "done") keepGoalEntries(store, goal.id);
  if (isRealFailure(ending)) dropFailedEntries(store, goal.id, null);
  trimCache(store, goal.spec.settings.cache);
}

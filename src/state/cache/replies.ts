import { LRUCache } from "lru-cache";
import type { ModelReply } from "../../models/model.ts";
import type { Store } from "../store/store.ts";
import { type CacheEntry, findCacheEntries } from "./entries.ts";

export type CachedReply = CacheEntry<ModelReply>;

const IN_MEMORY = { max: 2000, maxSize: 16e6, ttl: 3_600_000 };

/** The cache of model replies. It keeps recent ones in memory, in front of the database. */
export class ReplyCache {
  private static readonly open = new WeakMap<Store, ReplyCache>();
  /**
   * Running calls by cache key, so that identical ones share a reply. Undefined if the call failed or cannot be shared.
   */
  readonly inFlight = new Map<string, Promise<CachedReply | undefined>>();
  private readonly recent = new LRUCache<string, CachedReply>(IN_MEMORY);
  private readonly store: Store;

  private constructor(store: Store) {
    this.store = store;
  }

  static of(store: Store): ReplyCache {
    const replies = ReplyCache.open.get(store) ?? new ReplyCache(store);
    ReplyCache.open.set(store, replies);
    return replies;
  }

  find(key: string, lifetimeMs: number): CachedReply | undefined {
    const remembered = this.recent.get(key);
    // Another process may have evicted the entry. Ids are never reused, so checking the id is enough.
    const stillStored = "SELECT 1 FROM cache_entries WHERE id = ? AND time > ?";
    if (remembered && this.store.sql(stillStored).get(remembered.id, Date.now() - lifetimeMs)) return remembered;

    const [stored] = findCacheEntries<ModelReply>(this.store, lifetimeMs, "key = ?", key);
    if (stored) this.recent.set(key, stored, { size: JSON.stringify(stored.value).length });
    else this.recent.delete(key);
    return stored;
  }
}

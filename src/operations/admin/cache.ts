import { parseChoice } from "../../base/parse-units.ts";
import { CACHE_LAYERS } from "../../state/cache/entries.ts";
import { deleteCacheEntries } from "../../state/cache/maintenance.ts";
import type { Store } from "../../state/store/store.ts";

export { readCacheTotals } from "../../state/cache/maintenance.ts";

export function clearCache(store: Store, name: string | undefined): { cleared: number } {
  const layer = name === undefined ? undefined : parseChoice(name, CACHE_LAYERS);
  return { cleared: store.write(() => deleteCacheEntries(store, layer)) };
}

import { parseChoice } from "../../base/units.ts";
import { CACHE_LAYERS } from "../../state/cache/entries.ts";
import { deleteCacheEntries, readLayerTotals } from "../../state/cache/maintenance.ts";
import type { Caller } from "../caller.ts";

export const readCacheTotals = ({ store }: Caller) => readLayerTotals(store);

export function clearCache({ store }: Caller, name: string | undefined): { cleared: number } {
  const layer = name === undefined ? undefined : parseChoice(name, CACHE_LAYERS);
  return { cleared: store.write(() => deleteCacheEntries(store, layer)) };
}

import { formatCost, formatCount } from "../../../base/units.ts";
import { clearCache, readCacheTotals } from "../../../operations/admin/cache.ts";
import { CACHE_LAYERS } from "../../../state/cache/entries.ts";
import type { CommandContext } from "../context.ts";
import { renderTable } from "../render/table.ts";
import { formatCompact } from "../render/usage.ts";

const LAYER_CONTENTS = { exact: "replies", pattern: "plans", learned: "changes" };

export async function show({ app, colours, print }: CommandContext): Promise<void> {
  const totals = readCacheTotals(app.store);
  const rows = CACHE_LAYERS.map((layer) => {
    const { entries, bytes, lookups, hits, rejected, savedTokens, savedCostUsd } = totals[layer];
    return [
      `${layer} (${LAYER_CONTENTS[layer]})`,
      String(entries),
      `${Math.ceil(bytes / 1000)} kB`,
      lookups ? `${hits} of ${lookups} (${Math.round((100 * hits) / lookups)}%)` : "-",
      String(rejected),
      `${formatCompact(savedTokens)} tokens · ${formatCost(savedCostUsd)}`,
    ];
  });
  await print(totals, () => renderTable(["LAYER", "ENTRIES", "SIZE", "HITS", "REJECTED", "SAVED"], rows, colours));
}

export async function clear({ app, print }: CommandContext, layer: string | undefined): Promise<void> {
  const result = clearCache(app.store, layer);
  await print(result, () => `Removed ${formatCount(result.cleared, "entry", "entries")}.`);
}

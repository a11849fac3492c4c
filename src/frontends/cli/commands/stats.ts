import { UserError } from "../../../base/errors.ts";
import { readStats, type StatsOptions } from "../../../operations/views/stats.ts";
import type { CommandContext } from "../context.ts";
import { renderStats } from "../render/stats.ts";
import { statsAsCsv } from "../render/stats-csv.ts";

export async function stats(context: CommandContext, options: StatsOptions & { csv?: boolean }): Promise<void> {
  if (options.csv && context.isJson) throw new UserError("Give either --csv or --json, not both.");

  const result = await readStats(context.app.store, context.caller, options);
  const columns = process.stdout.columns || Number(process.env.COLUMNS) || 100;
  await context.print(result, () => (options.csv ? statsAsCsv(result) : renderStats(result, context.colours, columns)));
}

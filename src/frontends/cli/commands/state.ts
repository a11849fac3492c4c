import { UserError } from "../../../base/errors.ts";
import { formatCount, formatNounList } from "../../../base/units.ts";
import { createBackup } from "../../../operations/admin/backup/create.ts";
import { restoreBackup } from "../../../operations/admin/backup/restore.ts";
import { collectGarbage, type GcOptions, type GcResult } from "../../../operations/admin/gc.ts";
import { recoverUncommitted } from "../../../operations/results/recover.ts";
import type { CommandContext } from "../context.ts";
import { sanitise } from "../terminal.ts";

export async function gc({ app, caller, print }: CommandContext, options: GcOptions): Promise<void> {
  const result = await collectGarbage(app, caller, options);
  await print(result, () => describeGc(result, result.dryRun));
}

function describeGc({ pruned, kept, uncommitted }: GcResult, isDryRun: boolean): string {
  const unreviewed = kept.filter((id) => !uncommitted.includes(id));
  const lines = [
    `${isDryRun ? "Would remove" : "Removed"} the logs and changes of ${formatCount(pruned.length, "goal")}.`,
  ];
  if (unreviewed.length)
    lines.push(
      `Kept ${formatCount(unreviewed.length, "old change")} that nobody has applied, merged or discarded: ${formatNounList("goal", unreviewed)}.`,
      `  To read one: goal diff ${unreviewed[0]}`,
    );
  if (uncommitted.length)
    lines.push(
      `Kept the last copy of your uncommitted work in ${formatNounList("goal", uncommitted)}.`,
      `  To get it back: goal recover ${uncommitted[0]}`,
      "  If you no longer need it, add --delete-uncommitted.",
    );
  return lines.join("\n");
}

export async function recover({ app, caller, print }: CommandContext, id: string): Promise<void> {
  const result = await recoverUncommitted(app, caller, id);
  const lines = result.files.map(({ path, writtenTo }) =>
    path === writtenTo ? `  ${path}` : `  ${writtenTo} (you have another ${path} now)`,
  );
  await print(result, () =>
    lines.length
      ? sanitise([`Recovered ${formatCount(lines.length, "file")} in ${result.folder}:`, ...lines].join("\n"))
      : `Goal ${result.id} holds no uncommitted work that your files and branches lack, so nothing was changed.`,
  );
}

export async function backup({ app, caller, print }: CommandContext, folder: string | undefined): Promise<void> {
  const result = await createBackup(app, caller, folder);
  await print(result, () => sanitise(`Backed up. To go back to this state: goal restore ${result.folder}`));
}

export async function restore(
  { app, caller, print }: CommandContext,
  folder: string | undefined,
  { empty = false, force = false },
): Promise<void> {
  if (empty === (folder !== undefined))
    throw new UserError("Name a folder that `goal backup` made, or give --empty to start afresh.");

  const result = await restoreBackup(app.paths, caller, folder ?? null, { force });
  const what = result.restored ? `Restored ${result.restored}` : "Started afresh";
  const lines = [
    `${what}. The database that was here is in ${result.replaced}.`,
    ...result.settings.map((file) => `Put back ${file}, which was missing.`),
    "See what is open with: goal status",
  ];
  await print(result, () => sanitise(lines.join("\n")));
}

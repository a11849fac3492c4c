import { counted, listed } from "../../config/units.ts";
import { UserError } from "../../config/user-error.ts";
import type { GcOptions, GcResult } from "../../operations/gc.ts";
import { overview } from "../../operations/status.ts";
import type { Door } from "../door.ts";
import { renderStatus } from "../render/status.ts";
import { plain } from "../terminal.ts";

export async function status({ caller, colours, answer }: Door): Promise<void> {
  const open = await overview(caller);
  await answer(open, () => renderStatus(open, colours));
}

export async function gc({ caller, answer }: Door, options: GcOptions): Promise<void> {
  const result = await (await import("../../operations/gc.ts")).collectGarbage(caller, options);
  await answer(result, () => describeGc(result, result.dryRun));
}

function describeGc({ pruned, kept, uncommitted }: GcResult, isDryRun: boolean): string {
  const unreviewed = kept.filter((id) => !uncommitted.includes(id));
  const lines = [`${isDryRun ? "Would remove" : "Removed"} the logs and changes of ${counted(pruned.length, "goal")}.`];
  if (unreviewed.length)
    lines.push(
      `Kept ${counted(unreviewed.length, "old change")} that nobody has applied, merged or discarded: ${listed("goal", unreviewed)}.`,
      `  To read one: goal diff ${unreviewed[0]}`,
    );
  if (uncommitted.length)
    lines.push(
      `Kept the last copy of your uncommitted work in ${listed("goal", uncommitted)}.`,
      `  To get it back: goal recover ${uncommitted[0]}`,
      "  If you no longer need it, add --delete-uncommitted.",
    );
  return lines.join("\n");
}

export async function recover({ caller, answer }: Door, id: string): Promise<void> {
  const result = await (await import("../../operations/recover.ts")).recoverUncommitted(caller, id);
  const lines = result.files.map(({ path, writtenTo }) =>
    path === writtenTo ? `  ${path}` : `  ${writtenTo} (you have another ${path} now)`,
  );
  await answer(result, () =>
    lines.length
      ? plain([`Recovered ${counted(lines.length, "file")} in ${result.folder}:`, ...lines].join("\n"))
      : `Goal ${result.id} holds no uncommitted work that your files and branches lack, so nothing was changed.`,
  );
}

export async function backup({ caller, answer }: Door, folder: string | undefined): Promise<void> {
  const result = await (await import("../../operations/backup/create.ts")).backup(caller, folder);
  await answer(result, () => plain(`Backed up. To go back to this state: goal restore ${result.folder}`));
}

export async function restore(
  { caller, answer }: Door,
  folder: string | undefined,
  { empty = false, force = false },
): Promise<void> {
  if (empty === (folder !== undefined))
    throw new UserError("Name a folder that `goal backup` made, or give --empty to start afresh.");

  const result = await (await import("../../operations/backup/restore.ts")).restore(caller, folder ?? null, { force });
  const what = result.restored ? `Restored ${result.restored}` : "Started afresh";
  const lines = [
    `${what}. The database that was here is in ${result.replaced}.`,
    ...result.settings.map((file) => `Put back ${file}, which was missing.`),
    "See what is open with: goal status",
  ];
  await answer(result, () => plain(lines.join("\n")));
}

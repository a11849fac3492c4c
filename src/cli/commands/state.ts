import { counted } from "../../config/units.ts";
import { UserError } from "../../config/user-error.ts";
import * as backups from "../../operations/backup.ts";
import { collectGarbage } from "../../operations/gc.ts";
import { overview } from "../../operations/status.ts";
import type { Door } from "../door.ts";
import { renderStatus } from "../render/status.ts";
import { plain } from "../terminal.ts";

export async function status({ caller, colours, answer }: Door): Promise<void> {
  const open = await overview(caller);
  await answer(open, () => renderStatus(open, colours));
}

export async function gc({ caller, answer }: Door, options: Parameters<typeof collectGarbage>[1]): Promise<void> {
  const result = await collectGarbage(caller, options);
  const kept = result.kept.length
    ? ` Kept ${counted(result.kept.length, "old change")} that nobody has reviewed; see: goal status`
    : "";
  await answer(
    result,
    () =>
      `${result.dryRun ? "Would remove" : "Removed"} the logs and changes of ${counted(result.pruned.length, "goal")}.${kept}`,
  );
}

export async function backup({ caller, answer }: Door, folder: string | undefined): Promise<void> {
  const result = await backups.backup(caller, folder);
  await answer(result, () => plain(`Backed up. To go back to this state: goal restore ${result.folder}`));
}

export async function restore({ caller, answer }: Door, folder: string | undefined, { empty = false }): Promise<void> {
  if (empty === (folder !== undefined))
    throw new UserError("Name a folder that `goal backup` made, or give --empty to start afresh.");

  const result = await backups.restore(caller, folder ?? null);
  const what = result.restored ? `Restored ${result.restored}` : "Started afresh";
  const lines = [
    `${what}. The database that was here is in ${result.replaced}.`,
    ...result.settings.map((file) => `Put back ${file}, which was missing.`),
    "See what is open with: goal status",
  ];
  await answer(result, () => plain(lines.join("\n")));
}

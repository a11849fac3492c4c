import { readOverview } from "../../../operations/views/status.ts";
import type { CommandContext } from "../context.ts";
import { renderStatus } from "../render/status.ts";

export async function status({ app, caller, colours, print }: CommandContext): Promise<void> {
  const overview = await readOverview(app, caller);
  await print(overview, () => renderStatus(overview, colours));
}

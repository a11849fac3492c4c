import type { Ending } from "../state/queue/ending.ts";
import { describeSkippedFolders } from "./setup/canary.ts";
import type { CheckContext } from "./setup/check-context.ts";

export async function endAsAlreadyMet(context: CheckContext): Promise<Ending> {
  const message = ["Already met, so nothing was changed.", ...(await describeSkippedFolders(context))].join(" ");
  return { status: "done", reason: "already_met", message };
}

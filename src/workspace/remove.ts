import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { promisify } from "node:util";

export async function removeFolder(folder: string): Promise<void> {
  const remove = () => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  // Overlays and some toolchains leave folders that their owner may not enter.
  await remove().catch(() => promisify(execFile)("chmod", ["-R", "u+rwX", folder]).then(remove, remove));
}

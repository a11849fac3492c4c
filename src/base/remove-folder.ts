import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { promisify } from "node:util";

const run = promisify(execFile);

export async function removeFolder(folder: string): Promise<void> {
  try {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // Overlays and some toolchains leave folders that their owner may not enter.
    await run("chmod", ["-R", "u+rwX", folder]).catch(() => {});
    // Unlike Node's, this one gets through folders that are nested past the longest path.
    await run("rm", ["-rf", folder]);
  }
}

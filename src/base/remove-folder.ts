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
    // Unlike Node's `rm`, the system's can remove folders that are nested deeper than the maximum path length.
    await run("rm", ["-rf", folder]);
  }
}

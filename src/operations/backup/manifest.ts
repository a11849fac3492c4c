import { createHash } from "node:crypto";
import { createReadStream, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { writeFileAtomically } from "../../config/atomic-file.ts";
import { statsOf } from "../../workspace/locate.ts";

/** The SHA-256 of each file in a backup, by its path there. */
export type Manifest = Record<string, string>;

export const MANIFEST = "manifest.json";

export async function checksumOf(file: string): Promise<string> {
  const hash = createHash("sha256");
  if (statsOf(file)?.isSymbolicLink()) hash.update(readlinkSync(file));
  else await pipeline(createReadStream(file), hash, { end: false });
  return hash.digest("hex");
}

export function writeManifest(folder: string, manifest: Manifest): void {
  writeFileAtomically(join(folder, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`, 0o600);
}

/** Each file that is not as the manifest lists it. */
export async function compareWithManifest(folder: string): Promise<string[]> {
  let entries: [string, unknown][];
  try {
    entries = Object.entries(JSON.parse(readFileSync(join(folder, MANIFEST), "utf8")));
  } catch {
    return [`${MANIFEST} is damaged`];
  }

  const problems: string[] = [];
  for (const [path, checksum] of entries) {
    const file = join(folder, path);
    if (!statsOf(file)) problems.push(`${path} is missing`);
    else if ((await checksumOf(file).catch(() => null)) !== checksum)
      problems.push(`${path} is damaged or was changed`);
  }
  return problems;
}

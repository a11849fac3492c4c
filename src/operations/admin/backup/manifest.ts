import { createHash } from "node:crypto";
import { createReadStream, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { writeFileAtomically } from "../../../base/atomic-file.ts";
import { tryLstat } from "../../../workspace/locate.ts";

/** The SHA-256 of each file in a backup, by its path within the backup. */
export type BackupManifest = Record<string, string>;

export const MANIFEST_FILE = "manifest.json";

export async function checksumFile(file: string): Promise<string> {
  const hash = createHash("sha256");
  if (tryLstat(file)?.isSymbolicLink()) hash.update(readlinkSync(file));
  else await pipeline(createReadStream(file), hash, { end: false });
  return hash.digest("hex");
}

export function writeManifest(folder: string, manifest: BackupManifest): void {
  writeFileAtomically(join(folder, MANIFEST_FILE), `${JSON.stringify(manifest, null, 2)}\n`, 0o600);
}

/** Describes each file that is missing or differs from its checksum. */
export async function compareWithManifest(folder: string): Promise<string[]> {
  let entries: [string, unknown][];
  try {
    entries = Object.entries(JSON.parse(readFileSync(join(folder, MANIFEST_FILE), "utf8")));
  } catch {
    return [`${MANIFEST_FILE} is damaged`];
  }

  const problems: string[] = [];
  for (const [path, checksum] of entries) {
    const file = join(folder, path);
    if (!tryLstat(file)) problems.push(`${path} is missing`);
    else if ((await checksumFile(file).catch(() => null)) !== checksum)
      problems.push(`${path} is damaged or was changed`);
  }
  return problems;
}

import {
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";

/**
 * Writes a file completely or not at all, so a full disk or a crash leaves the old content. An existing file keeps its
 * mode, and a symbolic link to it stays a link.
 */
export function writeFileAtomically(file: string, content: string | Buffer, mode?: number): void {
  const exists = existsSync(file);
  const target = exists ? realpathSync(file) : file;
  const temporary = `${target}.${process.pid}.tmp`;
  try {
    writeFileSync(temporary, content, { mode: exists ? statSync(target).mode : mode, flush: true });
    renameSync(temporary, target);
  } catch (error) {
    if (existsSync(temporary)) rmSync(temporary);
    throw error;
  }
}

/** Deletes the temporary files of killed writes to this file. The caller must know that no write is under way. */
export function removeUnfinishedWrites(file: string): void {
  const folder = dirname(file);
  for (const name of existsSync(folder) ? readdirSync(folder) : [])
    if (name.startsWith(`${basename(file)}.`) && name.endsWith(".tmp")) rmSync(join(folder, name));
}

/** Waits until a file's content, or a folder's list of names, is on the disk. */
export function syncToDisk(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

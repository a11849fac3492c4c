import { randomUUID } from "node:crypto";
import { lstatSync, mkdirSync, readdirSync, rmdirSync, type Stats } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { removeFolder } from "../../base/remove-folder.ts";

/** Maps each path in a checkout to a fingerprint that changes when the path is touched. */
export type Inventory = Map<string, string>;

// The fingerprint uses the inode's change time, which no command can set. A folder's is left out, because it changes
// with the folder's entries, and those have their own fingerprints.
const fingerprint = (stats: Stats) => `${stats.ino} ${stats.mode} ${stats.isDirectory() ? "" : stats.ctimeMs}`;

const UNSETTLED = "";

/** An earlier inventory. It still holds for the files in folders that have not changed since `sinceMs`. */
export interface EarlierInventory {
  inventory: Inventory;
  sinceMs: number;
}

/** Fingerprints a checkout that no command has run in. `nowMs` is a fresh change time from the same file system. */
export async function takeInventory(root: string, nowMs: number, earlier?: EarlierInventory): Promise<Inventory> {
  const inventory: Inventory = new Map();

  async function list(folder: string): Promise<void> {
    const stats = lstatSync(root + folder);
    inventory.set(folder, fingerprint(stats));
    // Git replaces a file by creating a new one, which updates the folder's change time.
    const known = earlier && stats.ctimeMs < earlier.sinceMs ? earlier.inventory : undefined;

    const { files, folders } = await readFolder(root, folder);
    for (const path of files) inventory.set(path, known?.get(path) ?? fingerprintIfSettled(root + path, nowMs));
    await Promise.all(folders.map(list));
  }

  await list("");
  return inventory;
}

function fingerprintIfSettled(file: string, nowMs: number): string {
  const stats = lstatSync(file);
  // The file system's clock advances in ticks. A file from the current tick could be written again and keep its time.
  return stats.ctimeMs < nowMs ? fingerprint(stats) : UNSETTLED;
}

/** Removes everything that was added or touched since the inventory was taken, and then the empty folders. */
export async function removeTouched(root: string, inventory: Inventory, takenMs: number): Promise<void> {
  const touched: string[] = [];
  const kept: string[] = [];
  const isIntact = (path: string) => inventory.get(path) === fingerprint(lstatSync(root + path));

  // A default ACL does not show in a folder's own mode, but changes the modes of the files that git writes into it.
  const usualMode = modeOfNewFolder(dirname(root));
  const altersModes = (folder: string) => lstatSync(folder).ctimeMs >= takenMs && modeOfNewFolder(folder) !== usualMode;

  async function inspect(folder: string): Promise<void> {
    if (!isIntact(folder) || altersModes(root + folder)) return void touched.push(folder);
    if (folder) kept.push(root + folder);

    const { files, folders } = await readFolder(root, folder);
    for (const path of files) if (!isIntact(path)) touched.push(path);
    await Promise.all(folders.map(inspect));
  }

  await inspect("");
  await Promise.all(touched.map((path) => removeFolder(root + path)));

  // Git removes a folder only when it deletes a file in it, so an already empty folder would stay for ever.
  for (const folder of kept.reverse()) if (!readdirSync(folder).length) rmdirSync(folder);
}

function modeOfNewFolder(folder: string): number {
  const probe = join(folder, randomUUID());
  mkdirSync(probe);
  const { mode } = lstatSync(probe);
  rmdirSync(probe);
  return mode;
}

/** A link counts as a file. */
async function readFolder(root: string, folder: string): Promise<{ files: string[]; folders: string[] }> {
  const files: string[] = [];
  const folders: string[] = [];

  for (const entry of await readdir(root + folder, { withFileTypes: true })) {
    // After decoding, a name that is not UTF-8 refers to no file, or to a different one.
    if (entry.name.includes("\ufffd")) throw new Error(`A name in ${root}${folder} is not UTF-8.`);
    (entry.isDirectory() ? folders : files).push(`${folder}/${entry.name}`);
  }
  return { files, folders };
}

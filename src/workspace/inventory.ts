import { randomUUID } from "node:crypto";
import { lstatSync, mkdirSync, readdirSync, rmdirSync, type Stats } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { removeFolder } from "../base/remove-folder.ts";

/** From each path in a checkout to a mark that it loses once it is touched. */
export type Inventory = Map<string, string>;

// No command can set an inode's change time. A folder's moves with its entries, which have marks of their own.
const markOf = (stats: Stats) => `${stats.ino} ${stats.mode} ${stats.isDirectory() ? "" : stats.ctimeMs}`;

const UNTRUSTED = "";

/** An inventory that was true of all that was left in the checkout at a change time. */
export interface Earlier {
  inventory: Inventory;
  sinceMs: number;
}

/** Lists a checkout that nothing has run in. `nowMs` is a change time that the same file system has just given. */
export async function takeInventory(root: string, nowMs: number, earlier?: Earlier): Promise<Inventory> {
  const inventory: Inventory = new Map();

  async function list(folder: string): Promise<void> {
    const stats = lstatSync(root + folder);
    inventory.set(folder, markOf(stats));
    // Git writes a file by making it anew, which moves the folder's time.
    const known = earlier && stats.ctimeMs < earlier.sinceMs ? earlier.inventory : undefined;

    const { files, folders } = await contentsOf(root, folder);
    for (const path of files) inventory.set(path, known?.get(path) ?? markOfFile(root + path, nowMs));
    await Promise.all(folders.map(list));
  }

  await list("");
  return inventory;
}

function markOfFile(file: string, nowMs: number): string {
  const stats = lstatSync(file);
  // Its clock moves in ticks, so a file from this tick could be written again and keep its time.
  return stats.ctimeMs < nowMs ? markOf(stats) : UNTRUSTED;
}

/** Removes all that has been added or touched since the inventory was taken, and the folders that this leaves empty. */
export async function removeTouched(root: string, inventory: Inventory, takenMs: number): Promise<void> {
  const touched: string[] = [];
  const kept: string[] = [];
  const isIntact = (path: string) => inventory.get(path) === markOf(lstatSync(root + path));

  // A default ACL leaves a folder's own mode alone, and changes those of the files that git writes into it.
  const usualMode = modeOfNewIn(dirname(root));
  const bendsModes = (folder: string) => lstatSync(folder).ctimeMs >= takenMs && modeOfNewIn(folder) !== usualMode;

  async function look(folder: string): Promise<void> {
    if (!isIntact(folder) || bendsModes(root + folder)) return void touched.push(folder);
    if (folder) kept.push(root + folder);

    const { files, folders } = await contentsOf(root, folder);
    for (const path of files) if (!isIntact(path)) touched.push(path);
    await Promise.all(folders.map(look));
  }

  await look("");
  await Promise.all(touched.map((path) => removeFolder(root + path)));

  // Git removes a folder only along with a file of its own, so one that is empty already would outlive its tree.
  for (const folder of kept.reverse()) if (!readdirSync(folder).length) rmdirSync(folder);
}

function modeOfNewIn(folder: string): number {
  const probe = join(folder, randomUUID());
  mkdirSync(probe);
  const { mode } = lstatSync(probe);
  rmdirSync(probe);
  return mode;
}

/** A link counts as a file. */
async function contentsOf(root: string, folder: string): Promise<{ files: string[]; folders: string[] }> {
  const files: string[] = [];
  const folders: string[] = [];

  for (const entry of await readdir(root + folder, { withFileTypes: true })) {
    // Once decoded, such a name is that of no file, or of another one.
    if (entry.name.includes("\ufffd")) throw new Error(`A name in ${root}${folder} is not UTF-8.`);
    (entry.isDirectory() ? folders : files).push(`${folder}/${entry.name}`);
  }
  return { files, folders };
}

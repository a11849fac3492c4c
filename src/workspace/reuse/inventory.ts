import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { lstatSync, mkdirSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { removeFolder } from "../../base/remove-folder.ts";

/** One line for each entry under a folder, which changes when the entry is touched. */
export type Inventory = Set<string>;

/** The type, inode, mode, change time and path. No command can set a change time. */
const LINE_FORMAT = "%y %i %m %C@ /%P\\0";
/** The clock of a common file system advances at least this often. */
const MAX_TICK_MS = 20;

const find = (root: string, ...expression: string[]) =>
  promisify(execFile)("find", [root, ...expression], { maxBuffer: 256 * 1024 * 1024 });

export const getPath = (line: string) => line.slice(line.indexOf("/"));

/** Lists a folder with GNU find, which is several times quicker than Node and leaves the daemon's thread free. */
export async function listEntries(root: string): Promise<Inventory> {
  const { stdout } = await find(root, "-printf", LINE_FORMAT);
  // After decoding, a name that is not UTF-8 refers to no file, or to a different one.
  if (stdout.includes("\ufffd")) throw new Error(`A name in ${root} is not UTF-8.`);
  return new Set(stdout.split("\0").slice(0, -1));
}

/** Lists a folder that no command has run in, so that any later write shows as a difference. */
export async function takeInventory(root: string): Promise<Inventory> {
  const readClock = () => probeNewFolder(dirname(root)).ctimeNs;
  const before = readClock();
  const inventory = await listEntries(root);

  // A file from the clock's current tick could be written again and keep its time.
  for (let waitedMs = 0; readClock() <= before; waitedMs++) {
    if (waitedMs > MAX_TICK_MS) throw new Error(`The times of files in ${root} are too coarse.`);
    await setTimeout(1);
  }
  return inventory;
}

/** Removes everything that was added or touched since the inventory was taken. Returns whether nothing is missing now. */
export async function removeTouched(root: string, inventory: Inventory): Promise<boolean> {
  const now = await listEntries(root);
  const lost = new Set([...inventory].filter((line) => !now.has(line)).map(withoutFolderTime));
  const usualMode = probeNewFolder(dirname(root)).mode;
  const touched: string[] = [];

  // find lists a folder just before its entries.
  for (const line of now) {
    const path = getPath(line);
    if (inventory.has(line) || (touched.length && path.startsWith(`${touched.at(-1)}/`))) continue;

    // A default ACL does not show in a folder's own mode, but changes the modes of the files that are written into it.
    const identity = withoutFolderTime(line);
    if (lost.has(identity) && probeNewFolder(root + path).mode === usualMode) lost.delete(identity);
    else if (path === "/") throw new Error(`${root} was replaced or altered.`);
    else touched.push(path);
  }
  await Promise.all(touched.map((path) => removeFolder(root + path)));

  // Git removes a folder only when it deletes a file in it, so an already empty folder would stay for ever.
  if (lost.size) await find(root, "-mindepth", "1", "-type", "d", "-empty", "-delete");
  return !lost.size;
}

/** A folder's time changes with its entries, and those have their own lines. */
const withoutFolderTime = (line: string) => line.replace(/^(d \d+ \d+) \S+/, "$1");

function probeNewFolder(parent: string) {
  const probe = join(parent, randomUUID());
  mkdirSync(probe);
  const stats = lstatSync(probe, { bigint: true });
  rmdirSync(probe);
  return stats;
}

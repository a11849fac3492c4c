import { randomUUID } from "node:crypto";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  statfsSync,
  statSync,
} from "node:fs";
import { join } from "node:path";
import { makePrivateFolder } from "../../base/paths.ts";
import { removeFolder } from "../../base/remove-folder.ts";
import { getPath, type Inventory, removeTouched, takeInventory } from "./inventory.ts";

/** A request to fill the empty folder `root`, with a checkout or with a copy of dependencies. */
interface SpareRequest {
  /** A spare is reused only for a request with the same key. */
  key: string;
  /** The git tree of a checkout. A spare of another tree is updated. */
  tree?: string;
  root: string;
  /** The git index that describes a checkout. It is kept and restored with the files. */
  index?: string;
  /** The workspace's own folder. */
  workspace: string;
  /** Writes the files that are missing or differ from the wanted ones. */
  update(): Promise<unknown>;
}

interface Spare extends Pick<SpareRequest, "key" | "tree" | "workspace"> {
  folder: string;
  inventory: Inventory;
  expiry: NodeJS.Timeout;
}

/** Only the spares of this many workspaces are kept. */
const MAX_WORKSPACES = 6;
const LIFETIME_MS = 30 * 60_000;
/** With fewer files, writing them anew is as quick as inspecting the old ones. */
export const MIN_FILES = 200;
const MIN_FREE_BYTES = 2 * 1024 ** 3;
const TMPFS_MAGIC = 0x01021994;

/**
 * Keeps the checkouts and copied dependencies of finished workspaces, so that the next workspace writes only the files
 * that were touched or that differ. With several thousand files, writing them is otherwise most of a goal's overhead.
 */
export class SpareFolders {
  private readonly folder: string;
  private readonly kept = new Set<Spare>();
  private removals: Promise<unknown> = Promise.resolve();

  /** Removes what an earlier daemon left in the folder, because the inventories of those spares are gone. */
  constructor(folder: string) {
    this.folder = folder;
    for (const name of existsSync(folder) ? readdirSync(folder) : []) this.remove(join(folder, name));
  }

  /** Fills a folder, from a spare if there is one. Returns a function that makes it a spare, once nothing runs in it. */
  async fill(request: SpareRequest): Promise<() => Promise<void>> {
    const { root, index } = request;
    const inventory = (await this.reuse(request)) ?? (await updateAndList(request));
    // Commands will change the index, so keep a copy that matches the inventory.
    if (index) copyFileSync(index, `${index}-first`);
    const realRoot = realpathSync(root);

    return async () => {
      try {
        // A command may have replaced a folder on the way with a link that leads out of the workspace.
        if (inventory && realpathSync(root) === realRoot) await this.keep(request, inventory);
      } catch {
        // Failing to keep a spare only makes the next workspace slower.
      }
    };
  }

  async clear(): Promise<void> {
    for (const spare of this.kept) this.drop(spare);
    await this.removals;
  }

  private async reuse(request: SpareRequest): Promise<Inventory | undefined> {
    const { key, tree, root, index } = request;
    const matching = [...this.kept].filter((spare) => spare.key === key);
    const spare = matching.findLast((each) => each.tree === tree) ?? matching.at(-1);
    if (!spare) return undefined;

    const { mode } = statSync(root);
    try {
      try {
        renameSync(join(spare.folder, "files"), root);
        if (index) renameSync(join(spare.folder, "index"), index);
      } finally {
        this.drop(spare);
      }
      if ((await removeTouched(root, spare.inventory)) && spare.tree === tree) return spare.inventory;

      const inventory = await updateAndList(request);
      // Git does not rewrite files when their attributes change, so every .gitattributes must be the same.
      if (inventory && listAttributes(inventory) === listAttributes(spare.inventory)) return inventory;
    } catch {
      // After any error, start again with an empty folder.
    }

    for (const path of index ? [root, index] : [root]) await removeFolder(path);
    mkdirSync(root, { mode });
    return undefined;
  }

  private async keep({ key, tree, root, index, workspace }: SpareRequest, inventory: Inventory): Promise<void> {
    const { type, bavail, bsize } = statfsSync(root);
    // On tmpfs, a write through a memory map does not update the file's change time, so the inventory would miss it.
    if (type === TMPFS_MAGIC || bavail * bsize < MIN_FREE_BYTES) return;

    // Free disk space now. Most of it is in new top-level entries, such as build output.
    const known = new Set([...inventory].map(getPath));
    const added = readdirSync(root).filter((name) => !known.has(`/${name}`));
    await Promise.all(added.map((name) => removeFolder(join(root, name))));

    const folder = makePrivateFolder(join(this.folder, randomUUID()));
    const expiry = setTimeout(() => this.drop(spare), LIFETIME_MS).unref();
    const spare: Spare = { key, tree, workspace, folder, inventory, expiry };
    this.kept.add(spare);
    renameSync(root, join(folder, "files"));
    if (index) renameSync(`${index}-first`, join(folder, "index"));

    const newest = [...new Set([...this.kept].map((each) => each.workspace))].slice(-MAX_WORKSPACES);
    for (const each of this.kept) if (!newest.includes(each.workspace)) this.drop(each);
  }

  private drop(spare: Spare): void {
    clearTimeout(spare.expiry);
    this.kept.delete(spare);
    this.remove(spare.folder);
  }

  private remove(folder: string): void {
    this.removals = this.removals.then(() => removeFolder(folder)).catch(() => {});
  }
}

/** Updates the folder and takes its inventory. Without an inventory the folder still works, but cannot become a spare. */
async function updateAndList({ root, update }: SpareRequest): Promise<Inventory | undefined> {
  await update();
  return takeInventory(root).catch(() => undefined);
}

const listAttributes = (inventory: Inventory) =>
  [...inventory]
    .filter((line) => line.endsWith("/.gitattributes"))
    .sort()
    .join("\0");

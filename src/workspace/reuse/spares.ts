import { randomUUID } from "node:crypto";
import { copyFileSync, existsSync, readdirSync, renameSync, statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import { makePrivateFolder } from "../../base/paths.ts";
import { removeFolder } from "../../base/remove-folder.ts";
import { type EarlierInventory, type Inventory, removeTouched, takeInventory } from "./inventory.ts";

interface Spare {
  key: string;
  folder: string;
  inventory: Inventory;
  expiry: NodeJS.Timeout;
}

/** A request to fill `folder`, with the files in its `tree` and git's index in its `index`. */
interface SpareRequest {
  /** A spare is reused only for a request with the same key. */
  key: string;
  folder: string;
  /** Makes git write the files that are missing or differ from the wanted tree. */
  update(): Promise<unknown>;
}

const MAX_SPARES = 6;
const LIFETIME_MS = 30 * 60_000;
/** With fewer files, a new checkout is as quick as inspecting an old one. */
const MIN_FILES = 200;
const TMPFS_MAGIC = 0x01021994;

/**
 * Keeps the checkouts of finished workspaces, so that the next workspace writes only the files that were touched or
 * that differ. In a repository of several thousand files, writing checkouts is otherwise most of a goal's overhead.
 */
export class SpareCheckouts {
  private readonly folder: string;
  private readonly kept = new Set<Spare>();
  private removals: Promise<unknown> = Promise.resolve();

  /** Removes what an earlier daemon left in the folder, because the inventories of those checkouts are gone. */
  constructor(folder: string) {
    this.folder = folder;
    for (const name of existsSync(folder) ? readdirSync(folder) : []) this.remove(join(folder, name));
  }

  /**
   * Fills a checkout, from a spare if there is one. Returns a function that makes it a spare again, to call once
   * nothing runs in it.
   */
  async fill(request: SpareRequest): Promise<() => Promise<void>> {
    const inventory = (await this.reuse(request)) ?? (await updateAndList(request));
    return async () => {
      // Failing to keep a spare only makes the next checkout slower.
      if (inventory && inventory.size >= MIN_FILES) await this.keep(request, inventory).catch(() => {});
    };
  }

  async clear(): Promise<void> {
    for (const spare of this.kept) this.drop(spare);
    await this.removals;
  }

  private async reuse(request: SpareRequest): Promise<Inventory | undefined> {
    const spare = [...this.kept].findLast(({ key }) => key === request.key);
    if (!spare) return undefined;

    const [tree, index] = [join(request.folder, "tree"), join(request.folder, "index")];
    try {
      try {
        renameSync(join(spare.folder, "tree"), tree);
        renameSync(join(spare.folder, "index"), index);
      } finally {
        this.drop(spare);
      }
      const sinceMs = statSync(request.folder).ctimeMs;
      await removeTouched(tree, spare.inventory, statSync(index).mtimeMs);

      const inventory = await updateAndList(request, { inventory: spare.inventory, sinceMs });
      // Git does not rewrite files when their attributes change, so the spare is valid only if every .gitattributes is
      // the same.
      const before = fingerprintAttributes(spare.inventory);
      if (inventory && before && before === fingerprintAttributes(inventory)) return inventory;
    } catch {
      // After any error, fall back to a new checkout.
    }

    await Promise.all([tree, index].map(removeFolder));
    makePrivateFolder(tree);
    return undefined;
  }

  private async keep({ key, folder: from }: SpareRequest, inventory: Inventory): Promise<void> {
    // On tmpfs, a write through a memory map does not update the file's change time, so the inventory would miss it.
    if (statfsSync(from).type === TMPFS_MAGIC) return;

    // Free disk space now. Most of it is in new top-level entries: copied dependencies and build output.
    const added = readdirSync(join(from, "tree")).filter((name) => !inventory.has(`/${name}`));
    await Promise.all(added.map((name) => removeFolder(join(from, "tree", name))));

    const folder = makePrivateFolder(join(this.folder, randomUUID()));
    const spare: Spare = { key, folder, inventory, expiry: setTimeout(() => this.drop(spare), LIFETIME_MS).unref() };
    this.kept.add(spare);
    renameSync(join(from, "tree"), join(folder, "tree"));
    renameSync(join(from, "first-index"), join(folder, "index"));
    for (const oldest of [...this.kept].slice(0, -MAX_SPARES)) this.drop(oldest);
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

/**
 * Updates the checkout and takes its inventory. Undefined if that fails: the checkout still works, but cannot become a
 * spare.
 */
async function updateAndList(
  { folder, update }: SpareRequest,
  earlier?: EarlierInventory,
): Promise<Inventory | undefined> {
  await update();
  // Commands will change the index, so keep a copy that matches the inventory.
  const firstIndex = join(folder, "first-index");
  copyFileSync(join(folder, "index"), firstIndex);
  return takeInventory(join(folder, "tree"), statSync(firstIndex).ctimeMs, earlier).catch(() => undefined);
}

/** The fingerprints of all .gitattributes files as one string. Undefined if one of them is untrusted. */
function fingerprintAttributes(inventory: Inventory): string | undefined {
  const found = [...inventory].filter(([path]) => path.endsWith("/.gitattributes"));
  return found.every(([, fingerprint]) => fingerprint) ? JSON.stringify(found.sort()) : undefined;
}

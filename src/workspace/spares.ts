import { randomUUID } from "node:crypto";
import { copyFileSync, existsSync, readdirSync, renameSync, statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import { makePrivateFolder } from "../base/paths.ts";
import { removeFolder } from "../base/remove-folder.ts";
import { type Earlier, type Inventory, removeTouched, takeInventory } from "./inventory.ts";

interface Spare {
  kind: string;
  folder: string;
  inventory: Inventory;
  expiry: NodeJS.Timeout;
}

/** A folder with a checkout in `tree` and git's index of it in `index`. */
export interface SpareRequest {
  /** Only a checkout of the same kind may stand in for it. */
  kind: string;
  folder: string;
  /** Has git write what is missing or differs from the tree that is wanted. */
  update(): Promise<unknown>;
}

const MOST_SPARES = 6;
const LIFETIME_MS = 30 * 60_000;
/** Fewer files are written as quickly as they are looked over. */
const FEWEST_FILES = 200;
const TMPFS = 0x01021994;

/** Checkouts kept for the next workspace, so that it writes only the files that were touched or that differ. */
export class Spares {
  private readonly folder: string;
  private readonly kept = new Set<Spare>();
  private removals: Promise<unknown> = Promise.resolve();

  /** Nothing is known of what an earlier daemon left in this folder, so that goes. */
  constructor(folder: string) {
    this.folder = folder;
    for (const name of existsSync(folder) ? readdirSync(folder) : []) this.remove(join(folder, name));
  }

  /** Fills a checkout, from a spare if there is one. Returns the way to give it back once nothing runs in it. */
  async fill(checkout: SpareRequest): Promise<() => Promise<void>> {
    const inventory = (await this.reuse(checkout)) ?? (await update(checkout));
    return async () => {
      // A spare that cannot be kept costs only time.
      if (inventory && inventory.size >= FEWEST_FILES) await this.keep(checkout, inventory).catch(() => {});
    };
  }

  async clear(): Promise<void> {
    for (const spare of this.kept) this.drop(spare);
    await this.removals;
  }

  private async reuse(checkout: SpareRequest): Promise<Inventory | undefined> {
    const spare = [...this.kept].findLast(({ kind }) => kind === checkout.kind);
    if (!spare) return undefined;

    const [tree, index] = [join(checkout.folder, "tree"), join(checkout.folder, "index")];
    try {
      try {
        renameSync(join(spare.folder, "tree"), tree);
        renameSync(join(spare.folder, "index"), index);
      } finally {
        this.drop(spare);
      }
      const sinceMs = statSync(checkout.folder).ctimeMs;
      await removeTouched(tree, spare.inventory, statSync(index).mtimeMs);

      const inventory = await update(checkout, { inventory: spare.inventory, sinceMs });
      // Attributes say how other files are written, and git does not write those again when they change.
      const before = attributesOf(spare.inventory);
      if (inventory && before && before === attributesOf(inventory)) return inventory;
    } catch {
      // Whatever is wrong with a spare, a new checkout does not have it.
    }

    await Promise.all([tree, index].map(removeFolder));
    makePrivateFolder(tree);
    return undefined;
  }

  private async keep({ kind, folder: from }: SpareRequest, inventory: Inventory): Promise<void> {
    // There, a write through a memory map leaves a file's change time as it was.
    if (statfsSync(from).type === TMPFS) return;

    // Most of the room that a workspace takes is at its top: copied dependencies, and what was built.
    const added = readdirSync(join(from, "tree")).filter((name) => !inventory.has(`/${name}`));
    await Promise.all(added.map((name) => removeFolder(join(from, "tree", name))));

    const folder = makePrivateFolder(join(this.folder, randomUUID()));
    const spare: Spare = { kind, folder, inventory, expiry: setTimeout(() => this.drop(spare), LIFETIME_MS).unref() };
    this.kept.add(spare);
    renameSync(join(from, "tree"), join(folder, "tree"));
    renameSync(join(from, "first-index"), join(folder, "index"));
    for (const oldest of [...this.kept].slice(0, -MOST_SPARES)) this.drop(oldest);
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

/** Undefined for a checkout that cannot be listed, which works all the same, but makes no spare. */
async function update({ folder, update }: SpareRequest, earlier?: Earlier): Promise<Inventory | undefined> {
  await update();
  // The index moves on with the work, and the inventory is of the files as they are now.
  const firstIndex = join(folder, "first-index");
  copyFileSync(join(folder, "index"), firstIndex);
  return takeInventory(join(folder, "tree"), statSync(firstIndex).ctimeMs, earlier).catch(() => undefined);
}

/** Undefined if one of them has no mark to go by. */
function attributesOf(inventory: Inventory): string | undefined {
  const found = [...inventory].filter(([path]) => path.endsWith("/.gitattributes"));
  return found.every(([, mark]) => mark) ? JSON.stringify(found.sort()) : undefined;
}

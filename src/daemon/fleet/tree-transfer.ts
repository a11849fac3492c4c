import type { Repository } from "../../workspace/git/repository.ts";

const PART_BYTES = 1e6;
const MAX_UNPACKED_BYTES = 100_000;
/** A pack leaves out the objects of this many recently shared trees. */
const MAX_BASE_TREES = 10;
const TREE_KEY = /^(tree|from|start|base)$/;

/** Finds the values in a message that may be tree hashes. It skips the text of models and tools. */
function findTreeHashes(value: unknown, key = ""): string[] {
  if (typeof value === "string") return TREE_KEY.test(key) && /^[\da-f]{40}$/.test(value) ? [value] : [];
  if (typeof value !== "object" || !value || /^messages?$/.test(key)) return [];
  return Object.entries(value).flatMap(([name, inner]) => findTreeHashes(inner, name));
}

/** Sends git objects over a connection. It sends only the objects that the peer lacks, and no history. */
export class TreeTransfer {
  private readonly repository: Repository;
  /** Hashes that need not be sent, because the peer has them or they are not trees. */
  private readonly shared: Set<string>;
  private readonly parts: Buffer[] = [];

  constructor(repository: Repository, shared: string[] = []) {
    this.repository = repository;
    this.shared = new Set(shared);
  }

  /** Packs the trees that a message refers to, and returns the pack in base64 parts. */
  async pack(message: unknown): Promise<string[]> {
    const named = [...new Set(findTreeHashes(message))].filter((tree) => !this.shared.has(tree));
    if (!named.length) return [];

    const { git } = this.repository;
    const input = [...named, ...[...this.shared].slice(-MAX_BASE_TREES)].map((hash) => `${hash}\n`).join("");
    const types = await git(["cat-file", "--batch-check=%(objectname) %(objecttype)"], { input });
    const trees = types.match(/^\w+(?= tree$)/gm) ?? [];
    const revisions = trees.map((tree) => `${this.shared.has(tree) ? "^" : ""}${tree}\n`).join("");
    for (const tree of named) this.shared.add(tree);

    const pack = await git.bytes(["pack-objects", "--revs", "--stdout", "-q"], { input: revisions });
    return Array.from({ length: Math.ceil(pack.length / PART_BYTES) }, (_, index) =>
      pack.toString("base64", index * PART_BYTES, (index + 1) * PART_BYTES),
    );
  }

  async receivePart(part: string, isLast: boolean): Promise<void> {
    this.parts.push(Buffer.from(part, "base64"));
    if (!isLast) return;

    const input = Buffer.concat(this.parts.splice(0));
    const command = input.length < MAX_UNPACKED_BYTES ? ["unpack-objects", "-q"] : ["index-pack", "--stdin"];
    await this.repository.git(command, { input });
  }

  /** Records the trees in a received message as ones that the peer has. */
  markShared(message: unknown): void {
    for (const tree of findTreeHashes(message)) this.shared.add(tree);
  }
}

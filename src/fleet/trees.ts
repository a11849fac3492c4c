import type { Repository } from "../workspace/repository.ts";

const PART_BYTES = 1e6;
const SMALL_PACK = 100_000;
/** How many of the latest shared trees a pack is thinned against. */
const BASES = 10;
const NAMES_A_TREE = /^(tree|from|start|base)$/;

/** The values in a message that may name trees. What a model or a tool said is not looked into. */
function treesIn(value: unknown, key = ""): string[] {
  if (typeof value === "string") return NAMES_A_TREE.test(key) && /^[\da-f]{40}$/.test(value) ? [value] : [];
  if (typeof value !== "object" || !value || /^messages?$/.test(key)) return [];
  return Object.entries(value).flatMap(([name, inner]) => treesIn(inner, name));
}

/** Moves git objects over a line. Only what the other end lacks travels, and no history. */
export class Trees {
  private readonly repository: Repository;
  /** What the other end has, or is no tree. */
  private readonly shared: Set<string>;
  private readonly parts: Buffer[] = [];

  constructor(repository: Repository, shared: string[] = []) {
    this.repository = repository;
    this.shared = new Set(shared);
  }

  /** The parts of a pack with the trees that this message names. */
  async pack(message: unknown): Promise<string[]> {
    const named = [...new Set(treesIn(message))].filter((tree) => !this.shared.has(tree));
    if (!named.length) return [];

    const { git } = this.repository;
    const input = [...named, ...[...this.shared].slice(-BASES)].map((hash) => `${hash}\n`).join("");
    const types = await git(["cat-file", "--batch-check=%(objectname) %(objecttype)"], { input });
    const trees = types.match(/^\w+(?= tree$)/gm) ?? [];
    const revisions = trees.map((tree) => `${this.shared.has(tree) ? "^" : ""}${tree}\n`).join("");
    for (const tree of named) this.shared.add(tree);

    const pack = await git.bytes(["pack-objects", "--revs", "--stdout", "-q"], { input: revisions });
    return Array.from({ length: Math.ceil(pack.length / PART_BYTES) }, (_, index) =>
      pack.toString("base64", index * PART_BYTES, (index + 1) * PART_BYTES),
    );
  }

  async take(part: string, isLast: boolean): Promise<void> {
    this.parts.push(Buffer.from(part, "base64"));
    if (!isLast) return;

    const input = Buffer.concat(this.parts.splice(0));
    const command = input.length < SMALL_PACK ? ["unpack-objects", "-q"] : ["index-pack", "--stdin"];
    await this.repository.git(command, { input });
  }

  /** The other end has whatever it names. */
  note(message: unknown): void {
    for (const tree of treesIn(message)) this.shared.add(tree);
  }
}

import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { groupBy } from "../../base/group-by.ts";
import { nulSeparated, toFsPath } from "../git/file-names.ts";
import type { TreeEntry } from "../git/repository.ts";
import { tryLstat } from "../locate.ts";
import type { Checkout } from "./checkout.ts";

// Compares files on disk with their versions in the index.

/** A path that may have changed, and its entry in the index. */
export interface IndexedPath {
  path: string;
  stored?: Pick<TreeEntry, "mode" | "hash">;
}

const MAX_COMPARED_BYTES = 100 * 1024 * 1024;
const MAX_COMPARED_FILES = 50;
const FILTER_START_MS = 20_000;
const FILTER_MS_PER_FILE = 200;
const FILTER_BYTES_PER_MS = 5000;

/** The time limit for git filters. It allows for large files, but ends a filter that waits for a passphrase. */
export const filterTimeout = (files: number, bytes = 0) =>
  FILTER_START_MS + files * FILTER_MS_PER_FILE + bytes / FILTER_BYTES_PER_MS;

/** Undefined if the path is not a regular file, or is too large to compare. */
export function readComparableFile(folder: string, path: string): Buffer | undefined {
  const stats = tryLstat(toFsPath(folder, path));
  return stats?.isFile() && stats.size <= MAX_COMPARED_BYTES ? readFileSync(toFsPath(folder, path)) : undefined;
}

/**
 * Checks these files out of the index into a temporary folder, and runs `work` on it. Files that git cannot write are
 * missing.
 */
export async function withCheckedOut<Result>(
  { git, repository }: Checkout,
  paths: string[],
  work: (folder: string) => Result,
): Promise<Result> {
  const folder = mkdtempSync(join(repository.folder, "compare-"));
  try {
    const options = { input: nulSeparated(paths), timeoutMs: filterTimeout(paths.length) };
    await git(["checkout-index", "-z", "--stdin", `--prefix=${folder}/`], options).catch(() => {});
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Finds the files that equal their version in the index, either as it is stored or as git would check it out. */
export async function findUnchangedFiles(checkout: Checkout, files: IndexedPath[]): Promise<Set<string>> {
  const { root } = checkout;
  const unchanged = new Set<string>();
  const rest: string[] = [];
  for (const { path, stored } of files) {
    const content = stored && readComparableFile(root, path);
    if (content && isBlob(content, stored.hash)) unchanged.add(path);
    else if (content) rest.push(path);
  }
  if (!rest.length) return unchanged;

  const isSame = (folder: string, path: string) =>
    readComparableFile(folder, path)?.equals(readComparableFile(root, path) ?? Buffer.of());
  const same = await withCheckedOut(checkout, rest, (folder) => rest.filter((path) => isSame(folder, path)));
  return new Set([...unchanged, ...same]);
}

function isBlob(bytes: Buffer, hash: string): boolean {
  const hasher = createHash(hash.length === 64 ? "sha256" : "sha1");
  return hasher.update(`blob ${bytes.length}\0`).update(bytes).digest("hex") === hash;
}

/**
 * Finds the `added` files that are a `deleted` file under a new name, possibly edited. The index must still have the
 * deleted files.
 */
export async function findMovedFiles(checkout: Checkout, deleted: string[], added: string[]): Promise<string[]> {
  if (!deleted.length || !added.length) return [];

  const byName = groupBy(added, (path) => basename(path));
  const bySize = groupBy(added, (path) => tryLstat(toFsPath(checkout.root, path))?.size);
  const moved = new Set<string>();

  await withCheckedOut(checkout, deleted, (folder) => {
    for (const old of deleted) {
      const before = readComparableFile(folder, old);
      if (!before) continue;

      // Prefer the file whose path ends most like the old one, because then a whole folder has probably moved.
      const sameName =
        byName.get(basename(old))?.toSorted((a, b) => countSharedSuffix(old, b) - countSharedSuffix(old, a)) ?? [];
      const renamed = before.length
        ? [...(bySize.get(before.length) ?? []), ...added.slice(0, MAX_COMPARED_FILES)]
        : [];
      const candidates = [...sameName, ...renamed].filter((path) => !moved.has(path)).slice(0, MAX_COMPARED_FILES);
      const match = candidates.find((path) => resembles(before, readComparableFile(checkout.root, path)));
      if (match) moved.add(match);
    }
  });
  return [...moved];
}

function countSharedSuffix(first: string, second: string): number {
  const [a, b] = [first.split("/").reverse(), second.split("/").reverse()];
  const differing = a.findIndex((part, index) => part !== b[index]);
  return differing < 0 ? a.length : differing;
}

/** Whether at least half of the old file's lines are still in the new one. */
function resembles(before: Buffer, after: Buffer | undefined): boolean {
  if (!after || before.equals(after)) return Boolean(after);

  const splitLines = (content: Buffer) => content.toString("latin1").split("\n").filter(Boolean);
  const [old, newLines] = [splitLines(before), new Set(splitLines(after))];
  return old.filter((line) => newLines.has(line)).length * 2 >= Math.max(old.length, 1);
}

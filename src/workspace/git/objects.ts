// The private repository borrows the project's objects, and a re-clone or `git gc` can take those away.
// This file decides which objects it holds a copy of. They are loose files, so that each can be deleted alone.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Snapshot } from "../snapshot/snapshot.ts";
import { type Git, GitError } from "./git.ts";
import { type Repository, SUBMODULE_MODE } from "./repository.ts";

/** A running goal has objects that nothing names yet. */
const GRACE_MS = 86_400_000;

const objectsFolder = ({ gitDir }: Repository) => join(gitDir, "objects");
const objectFile = (objects: string, hash: string) => join(objects, hash.slice(0, 2), hash.slice(2));
const asLines = (items: string[]) => items.map((item) => `${item}\n`).join("");

function listLooseObjects(objects: string): string[] {
  return readdirSync(objects)
    .filter((prefix) => /^[\da-f]{2}$/.test(prefix))
    .flatMap((prefix) => readdirSync(join(objects, prefix)).map((rest) => prefix + rest));
}

/** The hash of each of these names that the repository can resolve. */
export async function resolveObjects(git: Git, names: string[]): Promise<string[]> {
  const found = await git(["cat-file", "--batch-check=%(objectname)"], { input: asLines(names) });
  return found.split("\n").filter((line) => /^[\da-f]+$/.test(line));
}

/** All that a diff of two commits reads: the commits, the trees on the changed paths, and both sides of each file. */
async function listDiffObjects(git: Git, from: string, to: string): Promise<string[]> {
  const [roots, changes] = await Promise.all([
    git(["rev-parse", `${from}^{tree}`, `${to}^{tree}`]),
    git(["diff-tree", "-r", "-t", "--no-renames", from, to]),
  ]);
  const entries = [...changes.matchAll(/^:(\d+) (\d+) (\w+) (\w+)/gm)]
    .flatMap(([, oldMode, newMode, oldHash = "", newHash = ""]) => [
      { mode: oldMode, hash: oldHash },
      { mode: newMode, hash: newHash },
    ])
    .filter(({ mode }) => Number(mode) && mode !== SUBMODULE_MODE);
  return [...new Set([from, to, ...roots.split("\n"), ...entries.map(({ hash }) => hash)])];
}

/** Whether everything that a diff of the two commits reads is still there. */
export async function isChangeReadable(git: Git, from: string, to: string): Promise<boolean> {
  try {
    const needed = await listDiffObjects(git, from, to);
    return (await resolveObjects(git, needed)).length === needed.length;
  } catch (error) {
    if (error instanceof GitError) return false;
    throw error;
  }
}

/** Copies what is needed to read a goal's result, and the uncommitted work under it, without the project. */
export async function copyBorrowedObjects(
  repository: Repository,
  snapshot: Snapshot,
  result: string | null | undefined,
): Promise<void> {
  if (!repository.project.git) return;

  const copies = [
    ...(result ? [copyChange(repository, snapshot.commit, result)] : []),
    ...(snapshot.hasUncommitted ? [copyUncommitted(repository, snapshot)] : []),
  ];
  for (const copy of await Promise.allSettled(copies)) {
    if (copy.status === "rejected") throw copy.reason;
  }
}

/** What a snapshot's uncommitted work is measured against. Before the first commit, that is the empty tree. */
export const snapshotBase = async ({ git }: Repository, { head }: Snapshot) => head ?? git(["mktree"]);

async function copyUncommitted(repository: Repository, snapshot: Snapshot): Promise<void> {
  await copyChange(repository, await snapshotBase(repository, snapshot), snapshot.commit);
}

async function copyChange(repository: Repository, from: string, to: string): Promise<void> {
  const { git } = repository;
  const objects = objectsFolder(repository);
  const borrowed = (await listDiffObjects(git, from, to)).filter((hash) => !existsSync(objectFile(objects, hash)));
  if (!borrowed.length) return;

  // Git never writes an object that it can borrow, so they are unpacked in a folder that borrows nothing.
  const pack = await git.bytes(["pack-objects", "--stdout", "--window=0", "-q"], { input: asLines(borrowed) });
  const incoming = mkdtempSync(join(objects, "tmp_incoming-"));
  try {
    await git(["unpack-objects", "-q"], { input: pack, env: { GIT_OBJECT_DIRECTORY: incoming } });
    for (const hash of listLooseObjects(incoming)) {
      mkdirSync(dirname(objectFile(objects, hash)), { recursive: true });
      renameSync(objectFile(incoming, hash), objectFile(objects, hash));
    }
  } finally {
    rmSync(incoming, { recursive: true, force: true });
  }
}

/**
 * Deletes the loose objects that are old and that none of these commits and trees holds. A commit does not keep its
 * parent. `git prune` would not do: it deletes every object that the project has packed, and stops at a missing one.
 */
export async function pruneObjects(repository: Repository, inUse: string[]): Promise<void> {
  const { git } = repository;
  const objects = objectsFolder(repository);
  const isOld = (file: string) =>
    (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()) < Date.now() - GRACE_MS;

  const loose = listLooseObjects(objects);
  const roots = [...inUse, ...loose.filter((hash) => !isOld(objectFile(objects, hash)))];
  const trees = await resolveObjects(
    git,
    roots.map((hash) => `${hash}^{tree}`),
  );
  const held = await git(["rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--stdin"], {
    input: asLines(trees),
  });

  const needed = new Set([...roots, ...held.split("\n")]);
  const unneeded = loose.filter((hash) => !needed.has(hash)).map((hash) => objectFile(objects, hash));
  const interrupted = readdirSync(objects)
    .map((name) => join(objects, name))
    .filter((path) => basename(path).startsWith("tmp_"));
  for (const path of [...unneeded, ...interrupted]) {
    // Asked again, since git renews the time of an object that is written a second time.
    if (isOld(path)) rmSync(path, { recursive: true, force: true });
  }
}

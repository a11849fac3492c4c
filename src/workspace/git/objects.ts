// The private repository reads the project's objects as alternates, and a fresh clone or `git gc` can remove those. So
// it copies the objects that results need. The copies are loose files, so that each can be deleted on its own.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Snapshot } from "../snapshot/snapshot.ts";
import { type Git, GitError } from "./git.ts";
import { type Repository, SUBMODULE_MODE } from "./repository.ts";

/** Newer objects are never pruned, because a running goal has objects that nothing refers to yet. */
const GRACE_MS = 86_400_000;

const objectsFolder = ({ gitDir }: Repository) => join(gitDir, "objects");
const objectFile = (objects: string, hash: string) => join(objects, hash.slice(0, 2), hash.slice(2));
const asLines = (items: string[]) => items.map((item) => `${item}\n`).join("");

function listLooseObjects(objects: string): string[] {
  return readdirSync(objects)
    .filter((prefix) => /^[\da-f]{2}$/.test(prefix))
    .flatMap((prefix) => readdirSync(join(objects, prefix)).map((rest) => prefix + rest));
}

/** Resolves object names to hashes, and leaves out those that do not exist. */
export async function resolveObjects(git: Git, names: string[], env?: NodeJS.ProcessEnv): Promise<string[]> {
  const found = await git(["cat-file", "--batch-check=%(objectname)"], { input: asLines(names), env });
  return found.split("\n").filter((line) => /^[\da-f]+$/.test(line));
}

/**
 * The objects that a diff of two commits reads: the commits, the trees on the changed paths, and both versions of each
 * file.
 */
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

/**
 * Copies the objects that keep a goal's result and the user's uncommitted work readable without the project's
 * repository.
 */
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

/** The commit that a snapshot's uncommitted work is compared with. Before the first commit, it is the empty tree. */
export const snapshotBase = async ({ git }: Repository, { head }: Snapshot) => head ?? git(["mktree"]);

async function copyUncommitted(repository: Repository, snapshot: Snapshot): Promise<void> {
  await copyChange(repository, await snapshotBase(repository, snapshot), snapshot.commit);
}

async function copyChange(repository: Repository, from: string, to: string): Promise<void> {
  const { git } = repository;
  const objects = objectsFolder(repository);
  const borrowed = (await listDiffObjects(git, from, to)).filter((hash) => !existsSync(objectFile(objects, hash)));
  if (!borrowed.length) return;

  // Git does not write an object that an alternate has, so the pack is unpacked into a folder with no alternates.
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
 * Deletes the old loose objects that none of these commits and trees contains. Parent commits are not kept. `git prune`
 * cannot do this: it deletes every object that the project has packed, and stops at a missing one.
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
  const reachable = await git(["rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--stdin"], {
    input: asLines(trees),
  });

  const needed = new Set([...roots, ...reachable.split("\n")]);
  const unneeded = loose.filter((hash) => !needed.has(hash)).map((hash) => objectFile(objects, hash));
  const interrupted = readdirSync(objects)
    .map((name) => join(objects, name))
    .filter((path) => basename(path).startsWith("tmp_"));
  for (const path of [...unneeded, ...interrupted]) {
    // Check the age again, because git renews an object's time when it is written a second time.
    if (isOld(path)) rmSync(path, { recursive: true, force: true });
  }
}

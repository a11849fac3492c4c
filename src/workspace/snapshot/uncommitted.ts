import { readFileSync, readlinkSync } from "node:fs";
import { encodeNames, toFsPath } from "../git/file-names.ts";
import { type Git, onGitError, userGit } from "../git/git.ts";
import { snapshotBase } from "../git/objects.ts";
import { type Repository, SUBMODULE_MODE, type TreeEntry } from "../git/repository.ts";
import { tryLstat } from "../locate.ts";
import type { Snapshot } from "./snapshot.ts";

/** A file that had uncommitted changes when a goal was queued: its version in the snapshot, and in the last commit. */
export interface UncommittedFile {
  saved: TreeEntry;
  committed: TreeEntry | null;
}

/**
 * Finds the uncommitted files whose only copy may be in this snapshot. They are neither in the project's working tree
 * nor on any branch, tag or stash. If the project cannot be read, every uncommitted file counts.
 */
export async function findLastCopies(
  repository: Repository,
  snapshot: Snapshot,
  env: NodeJS.ProcessEnv,
): Promise<UncommittedFile[]> {
  if (!snapshot.hasUncommitted) return [];

  const changes = await repository.changes(await snapshotBase(repository, snapshot), snapshot.commit);
  // Content that was only moved or given another mode is still in the last commit.
  const committed = new Set(changes.map(({ before }) => before?.hash));
  const files = changes.flatMap(({ before, after }) =>
    after && after.mode !== SUBMODULE_MODE && !committed.has(after.hash) ? { saved: after, committed: before } : [],
  );

  const git = userGit(repository.project.root, env);
  const inHistory = await listObjectsSince(git, snapshot.head).catch(onGitError(new Set<string>()));
  const candidates = files.filter(({ saved }) => !inHistory.has(saved.hash));
  const onDisk = await hashWorkingFiles(
    repository,
    candidates.map(({ saved }) => saved.path),
    env,
  );

  const last: UncommittedFile[] = [];
  for (const file of candidates) {
    if (onDisk.get(file.saved.path) !== file.saved.hash && !(await isInEditedFile(repository, file))) last.push(file);
  }
  return last;
}

async function listObjectsSince(git: Git, head: string | null): Promise<Set<string>> {
  const flags = ["--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing", "--all"];
  return new Set((await git(["rev-list", ...flags, ...(head ? [`^${head}`] : [])])).split("\n"));
}

/** The hash that the user's git would give each of these files now. Paths that are not regular files are left out. */
export async function hashWorkingFiles(
  { project: { root } }: Repository,
  paths: string[],
  env: NodeJS.ProcessEnv,
): Promise<Map<string, string | undefined>> {
  const files = paths.filter((path) => tryLstat(toFsPath(root, path))?.isFile());
  if (!files.length) return new Map();

  const quoted = files.map((path) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"\n`);
  const listed = await userGit(root, env)(["hash-object", "--stdin-paths"], {
    input: encodeNames(quoted.join("")),
  }).catch(onGitError(""));
  const hashes = listed.split("\n");
  return new Map(files.map((path, index) => [path, hashes[index]]));
}

/** Whether the user has just kept editing the file, so that it still has every line that the uncommitted work added. */
async function isInEditedFile(repository: Repository, { saved, committed }: UncommittedFile): Promise<boolean> {
  const path = toFsPath(repository.project.root, saved.path);
  const stats = tryLstat(path);
  if (!stats?.isFile() && !stats?.isSymbolicLink()) return false;

  const [work, base] = await repository.read(committed ? [saved, committed] : [saved]);
  const splitLines = (content?: Buffer) => new Set(content?.toString("latin1").split(/\r?\n/));
  const before = splitLines(base);
  const current = splitLines(stats.isFile() ? readFileSync(path) : readlinkSync(path, "buffer"));
  const added = [...splitLines(work)].filter((line) => line && !before.has(line));
  return added.length > 0 && added.every((line) => current.has(line));
}

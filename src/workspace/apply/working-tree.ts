import { chmodSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { RefusalError } from "../../base/errors.ts";
import type { NextStep } from "../../base/next-step.ts";
import { decodeNames, formatPaths, listParentFolders, nulSeparated, toFsPath } from "../git/file-names.ts";
import { GitError, userGit } from "../git/git.ts";
import { readGitPreferences } from "../git/project.ts";
import { isPlainMode, type Repository, type TreeChange } from "../git/repository.ts";
import { tryLstat } from "../locate.ts";
import { type Snapshot, type SnapshotOptions, takeSnapshot } from "../snapshot/snapshot.ts";
import { type Checkout, openCheckout } from "../staging/checkout.ts";
import { findUnchangedFiles } from "../staging/compare.ts";
import { type Conversion, findConvertedPaths, trustsModes } from "../staging/conversion.ts";
import { fingerprintFile, type SwapStep } from "./swap.ts";

/** The user's files at one moment. */
export interface WorkingTree {
  repository: Repository;
  conversion: Conversion;
  env: NodeJS.ProcessEnv;
  snapshot: Snapshot;
  tree: string;
  /**
   * Fingerprints of the files that may be changed. They are taken before the snapshot, so a later save is always
   * noticed.
   */
  fingerprints: Map<string, string | null>;
}

export const applyRefusal = (why: string, nextSteps?: NextStep[]) =>
  new RefusalError(`${why}\nNothing was changed.`, nextSteps);

/** Maps the file that git keeps during an unfinished operation to that operation's command. */
const OPERATIONS = {
  "rebase-merge": "rebase",
  "rebase-apply/applying": "am",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

/** Reads the user's files in preparation for these changes. Throws if the changes cannot safely be made there. */
export async function readWorkingTree(
  repository: Repository,
  changes: TreeChange[],
  options: SnapshotOptions,
): Promise<WorkingTree> {
  const { project } = repository;
  const { env } = options;
  const paths = [...new Set(changes.map(({ path }) => path))];
  const fingerprints = new Map(paths.map((path) => [path, fingerprintFile(toFsPath(project.root, path))]));
  const absent = changes.filter(({ path, before }) => before && !fingerprints.get(path)).map(({ path }) => path);

  const [{ conversion }] = await Promise.all([
    readGitPreferences(project, env),
    project.git && requireNoOperation(project.root, env),
    project.git && requireCheckedOut(project.root, absent, env),
  ]);

  // On a case-insensitive disk, a rename that only changes case has two paths that lead to the same file.
  const ignoresCase = conversion.core["core.ignorecase"] === "true" || process.platform === "darwin";
  const deleted = new Map(changes.filter(({ after }) => !after).map(({ path }) => [path.toLowerCase(), path]));
  const isAlias = (path: string) => {
    const other = deleted.get(path.toLowerCase()) ?? path;
    return ignoresCase && other !== path && fingerprints.get(other) === fingerprints.get(path);
  };
  for (const path of paths.filter(isAlias)) fingerprints.delete(path);

  const snapshot = await takeSnapshot(repository, { ...options, also: [...fingerprints.keys()] });
  const tree = await repository.resolveTree(snapshot.commit);
  const modes = trustsModes(conversion) ? tree : await assumeExpectedModes(repository, changes, tree);
  return { repository, conversion, env, snapshot, fingerprints, tree: modes };
}

/**
 * Throws during a merge or rebase. Its `--abort` would silently remove the change, and `--continue` could commit it by
 * accident.
 */
async function requireNoOperation(root: string, env: NodeJS.ProcessEnv): Promise<void> {
  const gitDir = await userGit(root, env)(["rev-parse", "--absolute-git-dir"]);
  const [, command] = Object.entries(OPERATIONS).find(([name]) => existsSync(join(gitDir, name))) ?? [];
  if (command) {
    throw applyRefusal(
      `A git ${command} is under way in ${root}. Finish it with \`git ${command} --continue\` or \`git ${command} --abort\`, then try again.`,
    );
  }
}

async function requireCheckedOut(root: string, absent: string[], env: NodeJS.ProcessEnv): Promise<void> {
  if (!absent.length) return;

  const skipped = new Set(await userGit(root, env).list(["ls-files", "-z", "-t"]));
  const outside = absent.filter((path) => skipped.has(`S ${path}`));
  if (outside.length) {
    throw applyRefusal(
      `${formatPaths(outside)} is outside your sparse checkout. Add its folder with \`git sparse-checkout add\`, then try again.`,
    );
  }
}

/**
 * With `core.fileMode=false` git cannot see modes on disk, so this gives each file the mode that its change expects.
 */
async function assumeExpectedModes(repository: Repository, changes: TreeChange[], tree: string): Promise<string> {
  const present = new Map((await repository.entries(tree)).map((entry) => [entry.path, entry]));
  const expected = changes.flatMap(({ path, before, after }) => {
    const [current, mode] = [present.get(path), (before ?? after)?.mode];
    const differs = before?.mode !== after?.mode && isPlainMode(current?.mode) && isPlainMode(mode);
    return current && mode && differs ? { path, before: current, after: { ...current, mode } } : [];
  });
  return repository.applyChanges(tree, expected);
}

/**
 * Writes the files that differ in the tree `to` into `folder`, as the user's git would write them. Returns the steps
 * that put them in place. Throws if that would overwrite anything that the snapshot does not hold.
 */
export async function prepareSwap(files: WorkingTree, to: string, folder: string): Promise<SwapStep[]> {
  const { repository, conversion, env, fingerprints } = files;
  const { root } = repository.project;
  const changes = await repository.changes(files.tree, to);
  const newPath = join(folder, "new");
  mkdirSync(newPath, { recursive: true });
  writeFileSync(join(folder, ".gitignore"), "*\n");

  await repository.withIndex(({ GIT_INDEX_FILE: index }) =>
    requireLossless(openCheckout(repository, conversion, { root, index, env }), files.tree, changes),
  );
  const paths = changes.filter(({ after }) => after).map(({ path }) => path);
  await writeTreeFiles(files, to, paths, newPath);

  const obstacles = findObstacles(changes, files);
  if (obstacles.length)
    throw applyRefusal(
      `${formatPaths(obstacles)} cannot be written, as a file or link is in its way. Move that and try again.`,
    );

  const steps = changes.map((change): SwapStep => {
    const { path, before, after } = change;
    if (before && after) keepPermissions(change, toFsPath(root, path), toFsPath(newPath, path));
    return {
      path,
      before: before && (fingerprints.get(path) ?? null),
      after: after && fingerprintFile(toFsPath(newPath, path)),
    };
  });
  const needed = steps.filter(({ before, after }) => before !== after);
  return [...needed.filter(({ after }) => !after), ...needed.filter(({ after }) => after)];
}

/** Writes these files of a tree into an empty folder, as the user's git would check them out. */
async function writeTreeFiles(
  { repository, conversion, env }: Pick<WorkingTree, "repository" | "conversion" | "env">,
  tree: string,
  paths: string[],
  folder: string,
): Promise<void> {
  await repository.withIndex(async ({ GIT_INDEX_FILE: index }) => {
    // Git works in `folder`, because in the user's checkout it would prefer the .gitattributes there to the tree's.
    const options = { root: folder, index, env, isOnUsersDisk: true, mayDownload: true };
    const { git } = openCheckout(repository, conversion, options);
    try {
      await git(["read-tree", tree]);
      await git(["checkout-index", "-z", "--stdin"], { input: nulSeparated(paths) });
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      throw applyRefusal(`Git cannot write the files for ${repository.project.root}. It says: ${error.reason}`);
    }
  });
}

/** Throws if rewriting a file would lose content that its filter keeps out of git, such as a notebook's output. */
async function requireLossless(checkout: Checkout, tree: string, changes: TreeChange[]): Promise<void> {
  const { git, conversion } = checkout;
  if (Object.keys(conversion.filters).every((name) => name === "lfs")) return;

  await git(["read-tree", tree]);
  const stored = changes.flatMap(({ path, before }) =>
    before && isPlainMode(before.mode) ? { path, stored: before } : [],
  );
  const converted = await findConvertedPaths(
    git,
    stored.map(({ path }) => path),
  );
  const filtered = stored.filter(({ path }) => (converted.get(path)?.filter ?? "lfs") !== "lfs");

  const unchanged = await findUnchangedFiles(checkout, filtered);
  const partial = filtered.map(({ path }) => path).filter((path) => !unchanged.has(path));
  if (partial.length) {
    throw applyRefusal(
      `${formatPaths(partial)} has content that its git filter does not store, and that would be lost. Copy it elsewhere, remove it from the file, and try again.`,
    );
  }
}

/** Git records only whether a file is executable. This keeps the read and write permissions that the user set. */
function keepPermissions({ before, after }: TreeChange, old: string | Buffer, newPath: string | Buffer): void {
  const stats = tryLstat(old);
  if (!stats?.isFile() || !after || !isPlainMode(after.mode)) return;

  const executable = stats.mode | ((stats.mode & 0o444) >> 2);
  const changed = after.mode === "100755" ? executable : stats.mode & ~0o111;
  chmodSync(newPath, before?.mode === after.mode ? stats.mode : changed);
}

/**
 * The changed paths that something else is in the way of. It reads the disk, because a snapshot omits ignored and
 * secret files.
 */
function findObstacles(changes: TreeChange[], { repository, fingerprints }: WorkingTree): string[] {
  const { root } = repository.project;
  const deleted = new Set(changes.filter(({ after }) => !after).map(({ path }) => path));

  const isFree = (path: string): boolean => {
    const stats = tryLstat(toFsPath(root, path));
    if (!stats || deleted.has(path)) return true;
    if (!stats.isDirectory()) return false;
    return readdirSync(toFsPath(root, path), "buffer").every((name) => isFree(`${path}/${decodeNames(name)}`));
  };
  // A link in place of a parent folder would redirect the write.
  const blocked = [...new Set(changes.flatMap(({ path }) => listParentFolders(path)))].filter(
    (parent) => !deleted.has(parent) && tryLstat(toFsPath(root, parent))?.isDirectory() === false,
  );

  const isClear = ({ path, before }: TreeChange) => {
    const parents = listParentFolders(path);
    if (parents.some((parent) => blocked.includes(parent))) return false;
    if (before) return Boolean(fingerprints.get(path));
    return !fingerprints.has(path) || parents.some((parent) => deleted.has(parent)) || isFree(path);
  };
  return changes.filter((change) => !isClear(change)).map(({ path }) => path);
}

import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";
import { RefusalError } from "../../base/errors.ts";
import { makePrivateFolder, scratchFolder } from "../../base/paths.ts";
import { removeFolder } from "../../base/remove-folder.ts";
import type { Goal } from "../../state/queue/goal.ts";
import { nulSeparated, toFsPath } from "../../workspace/git/file-names.ts";
import { GitError, onGitError, privateGit, userGit } from "../../workspace/git/git.ts";
import type { Repository, TreeEntry } from "../../workspace/git/repository.ts";
import { tryLstat } from "../../workspace/locate.ts";
import { findLastCopies, hashWorkingFiles, type UncommittedFile } from "../../workspace/snapshot/uncommitted.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { requireGoal } from "../goals/lookup.ts";
import { explainNoChange, openGoalRepository } from "./change.ts";

/**
 * Finds the user's uncommitted files that now exist only in this goal's snapshot. Null if the snapshot is unreadable.
 */
export async function findGoalLastCopies(app: App, caller: Caller, goal: Goal): Promise<UncommittedFile[] | null> {
  // A chained goal starts from its parent's result, so the user's own work is in the first goal's snapshot.
  let first = goal;
  while (first.afterId !== null) first = requireGoal(app.store, first.afterId);

  return findLastCopies(openGoalRepository(app.paths, caller, goal), first.spec.snapshot, caller.env).catch(
    onGitError(null),
  );
}

/**
 * Writes out the uncommitted files that exist only in this goal's snapshot. A file that was edited since is not
 * replaced: the old version is written beside it. If the project is gone, the files go to a new folder in the caller's
 * working directory.
 */
export async function recoverUncommitted(app: App, caller: Caller, id: string) {
  const goal = requireGoal(app.store, id);
  if (goal.pruned) throw new RefusalError(explainNoChange(goal));
  const lost = await findGoalLastCopies(app, caller, goal);
  if (!lost)
    throw new RefusalError(
      `The files that goal ${goal.id} started from rest on commits that ${goal.project} no longer has.`,
    );

  const repository = openGoalRepository(app.paths, caller, goal);
  const entries = lost.map(({ saved }) => saved);
  const folder = existsSync(goal.project) ? goal.project : join(caller.folder, `goal-${goal.id}-uncommitted`);
  const staging = mkdtempSync(join(makePrivateFolder(scratchFolder(app.paths)), "recover-"));
  try {
    if (lost.length) await checkOut(repository, entries, staging, caller.env);
    const onDisk = await hashWorkingFiles(
      repository,
      entries.map(({ path }) => path),
      caller.env,
    );
    const files = lost.map(({ saved: { path }, committed }) => {
      const isUnedited = committed !== null && onDisk.get(path) === committed.hash;
      const target = isUnedited ? join(folder, path) : findUnusedPath(folder, path, `.goal-${goal.id}`);
      copyIntoPlace(toFsPath(staging, path), folder, relative(folder, target));
      return { path, writtenTo: relative(folder, target) };
    });
    return { id: goal.id, folder, files };
  } finally {
    await removeFolder(staging);
  }
}

/** Uses the project's git config if it has one, so that line ends and filters match the user's checkout. */
function checkOut(repository: Repository, entries: TreeEntry[], folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  const { project, gitDir } = repository;
  return repository.withIndex(async (index) => {
    const git = existsSync(join(project.root, ".git"))
      ? userGit(project.root, env)
      : privateGit(gitDir, env.PATH, { tree: folder, index: index.GIT_INDEX_FILE });
    const options = { env: { ...index, GIT_OBJECT_DIRECTORY: join(gitDir, "objects") } };
    const input = nulSeparated(entries.map(({ mode, hash, path }) => `${mode} ${hash}\t${path}`));
    await git(["update-index", "-z", "--index-info"], { ...options, input });
    await git(["checkout-index", "--all", `--prefix=${folder}/`], options).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      throw new RefusalError(
        `Git cannot write the files with the filters of ${project.root}. It says: ${error.reason}`,
      );
    });
  });
}

/** Appends `suffix` to each part of the path that is taken, such as a folder's name that is now a file's. */
function findUnusedPath(root: string, path: string, suffix: string): string {
  return path.split("/").reduce((parent, name, index, names) => {
    const isFolder = index < names.length - 1;
    for (let candidate = join(parent, name); ; candidate += suffix) {
      const stats = tryLstat(toFsPath(root, relative(root, candidate)));
      if (!stats || (isFolder && stats.isDirectory())) return candidate;
    }
  }, root);
}

/** The staging folder may be on another disk, so the copy is made beside the target and then renamed. */
function copyIntoPlace(source: string | Buffer, folder: string, path: string): void {
  const temporary = toFsPath(folder, `${path}.${process.pid}.tmp`);
  mkdirSync(toFsPath(folder, dirname(path)), { recursive: true });
  try {
    if (tryLstat(source)?.isSymbolicLink()) symlinkSync(readlinkSync(source, "buffer"), temporary);
    else copyFileSync(source, temporary, constants.COPYFILE_FICLONE);
    renameSync(temporary, toFsPath(folder, path));
  } finally {
    rmSync(temporary, { force: true });
  }
}

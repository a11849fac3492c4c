import { join, relative } from "node:path";
import { UserError } from "../config/user-error.ts";
import { withoutByProducts } from "./excluded.ts";
import { type Git, GitError, type GitOptions, stage, userGit } from "./git.ts";
import { statsOf } from "./locate.ts";
import type { Repository } from "./repository.ts";
import { isSecretFile } from "./secret-files.ts";
import { readStatus, type Status } from "./status.ts";

export interface Snapshot {
  /** Where the work starts: `head`, or a commit on top of it that holds the uncommitted work. */
  commit: string;
  head: string | null;
  branch: string | null;
  hasUncommitted: boolean;
}

export interface SnapshotOptions {
  env: NodeJS.ProcessEnv;
  /** Leave uncommitted work out. */
  clean?: boolean;
  /** The state folder, in case it lies inside the project. */
  state: string;
  /** Paths to record as they are, even if they are ignored or secret. */
  also?: string[];
  warn(text: string): void;
}

const MOST_NEW_FILES = 50_000;
const LARGEST_NEW_FILE = 50 * 1024 * 1024;
const FILTER_PATIENCE_MS = 10_000;
const MESSAGE =
  "Snapshot of uncommitted work\n\nThe working tree as it was when the goal was queued. This is not the goal's change.\n";

/** Records the project as it is now, without writing to it. */
export async function takeSnapshot(repository: Repository, options: SnapshotOptions): Promise<Snapshot> {
  const git = userGit(repository.project.root, options.env);
  try {
    return await record(repository, git, options, { timeoutMs: FILTER_PATIENCE_MS });
  } catch (error) {
    if (!(error instanceof GitError)) throw error;

    // The user's filters (LFS, encryption) say what belongs in a commit, but a broken one must not stop the goal.
    const filters = await git.list(["config", "-z", "--name-only", "--get-regexp", "^filter\\."]).catch(() => []);
    const env: NodeJS.ProcessEnv = { GIT_CONFIG_COUNT: String(filters.length) };
    for (const [index, name] of filters.entries()) {
      Object.assign(env, { [`GIT_CONFIG_KEY_${index}`]: name, [`GIT_CONFIG_VALUE_${index}`]: "" });
    }
    const snapshot = await record(repository, git, options, { env });
    if (filters.length && snapshot.commit !== snapshot.head) {
      options.warn("Git failed or stalled with your filters on, so uncommitted files were recorded unfiltered.");
    }
    return snapshot;
  }
}

async function record(repository: Repository, git: Git, options: SnapshotOptions, run: GitOptions): Promise<Snapshot> {
  const { project, gitDir } = repository;
  const base = { ...run.env, ...(!project.git && { GIT_DIR: gitDir, GIT_WORK_TREE: project.root }) };
  const status = await readStatus(git, { ...run, env: base }, options.clean);
  const { head, branch } = status;
  if (options.clean && !head)
    throw new UserError("--clean starts from the last commit, and there is none. Leave it out.");

  const paths = options.clean ? { removed: [], present: [] } : chooseFiles(project.root, status, options);
  if (head && !paths.present.length && !paths.removed.length)
    return { commit: head, head, branch, hasUncommitted: false };

  const tree = await repository.withIndex(async (index) => {
    const aside = { ...run, env: { ...base, ...index, GIT_OBJECT_DIRECTORY: join(gitDir, "objects") } };
    await git(["read-tree", head ?? "--empty"], aside);
    await stage(git, paths, aside);
    return git(["write-tree"], aside);
  });
  if (head && tree === (await repository.treeOf(head))) return { commit: head, head, branch, hasUncommitted: false };
  return { commit: await repository.commit(tree, head, MESSAGE), head, branch, hasUncommitted: project.git !== null };
}

function chooseFiles(root: string, status: Status, { state, warn, also = [] }: SnapshotOptions) {
  const ours = `${relative(root, state)}/`;
  const untracked = withoutByProducts(status.untracked).filter((path) => !path.startsWith(ours));
  if (untracked.length > MOST_NEW_FILES) {
    const limit = MOST_NEW_FILES.toLocaleString("en-US");
    throw new UserError(
      `${root} has more than ${limit} untracked files. List them in .gitignore, or pick a project with -C.`,
    );
  }

  const isHuge = (path: string) => (statsOf(join(root, path))?.size ?? 0) > LARGEST_NEW_FILE;
  // Git reports a repository inside this one as a folder.
  const unfit = new Set(untracked.filter((path) => path.endsWith("/") || isHuge(path)));
  if (unfit.size) warn(`Left out as a nested repository or larger than 50 MiB: ${[...unfit].slice(0, 5).join(", ")}.`);

  const fit = [...status.changed, ...untracked].filter((path) => !unfit.has(path));
  const secrets = fit.filter((path) => isSecretFile(path) && !also.includes(path));
  if (secrets.length)
    warn(
      `Left out, as it may hold secrets: ${secrets.slice(0, 5).join(", ")}. If the checks need it, add it to \`copyFiles\`.`,
    );

  const forced = also.filter((path) => statsOf(join(root, path))?.isDirectory() === false);
  return { removed: status.removed, present: [...fit.filter((path) => !isSecretFile(path)), ...forced] };
}

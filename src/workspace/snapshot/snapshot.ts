import { accessSync, constants } from "node:fs";
import { relative } from "node:path";
import { UserError } from "../../base/errors.ts";
import { formatPaths, nulSeparated, toFsPath } from "../git/file-names.ts";
import { updateIndex, userGit } from "../git/git.ts";
import { readGitPreferences } from "../git/project.ts";
import { isPlainMode, type Repository, SUBMODULE_MODE } from "../git/repository.ts";
import { tryLstat } from "../locate.ts";
import { MAX_NEW_FILE_BYTES, withoutByProducts } from "../staging/by-products.ts";
import { type Checkout, openCheckout } from "../staging/checkout.ts";
import type { IndexedPath } from "../staging/compare.ts";
import { trustsModes } from "../staging/conversion.ts";
import { stageFiles } from "../staging/stage.ts";
import { type GitStatus, readGitStatus, type StatusEntry } from "./git-status.ts";
import { findSecretFiles, isSecretFile } from "./secret-files.ts";

export interface Snapshot {
  /** Where the work starts: `head`, or a commit on top of it that holds the uncommitted work. */
  commit: string;
  head: string | null;
  branch: string | null;
  hasUncommitted: boolean;
  /** The user asked to leave out uncommitted work. That also applies to submodules. */
  isClean?: boolean;
}

export interface SnapshotOptions {
  env: NodeJS.ProcessEnv;
  /** Leave uncommitted work out. */
  clean?: boolean;
  /** goald's state folder, which is left out if it lies inside the project. */
  state: string;
  /** Paths to record as they are on disk, even if they are ignored, secret or hidden from `git status`. */
  also?: string[];
  warn(text: string): void;
}

const MAX_NEW_FILES = 50_000;
const COMMIT_MESSAGE =
  "Snapshot of uncommitted work\n\nThe working tree as it was when the goal was queued. This is not the goal's change.\n";

/** Records the project as it is now, without writing to it. */
export async function takeSnapshot(repository: Repository, options: SnapshotOptions): Promise<Snapshot> {
  const { project, gitDir } = repository;
  const gitEnv = project.git ? {} : { GIT_DIR: gitDir, GIT_WORK_TREE: project.root };
  const status = await readGitStatus(userGit(project.root, options.env), gitEnv, options.clean);
  const { head, branch } = status;

  if (options.clean) {
    if (!head) throw new UserError("--clean starts from the last commit, and there is none. Leave it out.");
    return { commit: head, head, branch, hasUncommitted: false, isClean: true };
  }
  if (status.unmerged.length) {
    const otherWay = options.also ? "" : " To start a goal from the last commit instead, add --clean.";
    throw new UserError(
      `Git has unresolved conflicts in ${formatPaths(status.unmerged)}. Resolve them and \`git add\` the files, or abort the merge or rebase.${otherWay}`,
    );
  }

  const tree = await writeSnapshotTree(repository, status, options);
  if (head && (!tree || tree === (await repository.resolveTree(head))))
    return { commit: head, head, branch, hasUncommitted: false };
  const commit = await repository.commit(tree ?? "", head, COMMIT_MESSAGE);
  return { commit, head, branch, hasUncommitted: project.git !== null };
}

/** Stores the working tree as a git tree. Undefined if nothing can differ from HEAD. */
async function writeSnapshotTree(repository: Repository, status: GitStatus, options: SnapshotOptions) {
  const { project } = repository;
  const { env, also = [], warn } = options;
  const { changed, candidates } = await chooseFiles(repository, status, options);
  if (status.head && !candidates.length && !status.removed.length) return undefined;

  const { conversion } = await readGitPreferences(project, env);
  return repository.withIndex(async ({ GIT_INDEX_FILE: index }) => {
    const checkout = openCheckout(repository, conversion, { root: project.root, index, env });
    const { git } = checkout;
    await git(["read-tree", status.head ?? "--empty"]);

    const submodules = new Set(changed.filter(({ mode }) => mode === SUBMODULE_MODE).map(({ path }) => path));
    await updateIndex(git, { removed: status.removed, present: [...submodules] });
    const files = candidates.filter(({ path }) => !submodules.has(path));

    for (const { paths, isFailure, message } of await stageFiles(checkout, files)) {
      if (isFailure || paths.some((path) => also.includes(path))) throw new UserError(message);
      warn(`Uncommitted work is left out: ${message}`);
    }
    await keepStagedModes(checkout, changed);
    // A partial clone lacks the files outside its sparse checkout.
    return git(["write-tree", "--missing-ok"]);
  });
}

/** Copies file modes from the user's index. With `core.fileMode=false`, only that knows which files are executable. */
async function keepStagedModes({ git, conversion }: Checkout, changed: StatusEntry[]): Promise<void> {
  if (trustsModes(conversion)) return;

  const modes = new Map(changed.filter(({ mode }) => isPlainMode(mode)).map(({ path, mode }) => [path, mode]));
  const lines = (await git.list(["ls-files", "-z", "--stage"])).flatMap((line) => {
    const mode = modes.get(line.slice(line.indexOf("\t") + 1));
    return mode && isPlainMode(line) ? mode + line.slice(mode.length) : [];
  });
  await git(["update-index", "-z", "--index-info"], { input: nulSeparated(lines) });
}

async function chooseFiles(repository: Repository, status: GitStatus, { state, warn, also = [] }: SnapshotOptions) {
  const { root } = repository.project;
  const forced = new Set(also);
  const stateFolder = `${relative(root, state)}/`;
  const untracked = withoutByProducts(status.untracked).filter(
    (path) => !path.startsWith(stateFolder) && !forced.has(path),
  );
  if (untracked.length > MAX_NEW_FILES) {
    const limit = MAX_NEW_FILES.toLocaleString("en-US");
    throw new UserError(
      `${root} has more than ${limit} untracked files. List them in .gitignore, or pick a project with -C.`,
    );
  }

  const isHuge = (path: string) => (tryLstat(toFsPath(root, path))?.size ?? 0) > MAX_NEW_FILE_BYTES;
  // Git reports a repository inside this one as a folder.
  const skipped = new Set(untracked.filter((path) => path.endsWith("/") || isHuge(path)));
  if (skipped.size) warn(`Left out as a nested repository or larger than 50 MiB: ${formatPaths([...skipped], 5)}.`);

  const unreadable = untracked.filter((path) => !skipped.has(path) && !isReadable(toFsPath(root, path)));
  if (unreadable.length) warn(`Left out, as you may not read it: ${formatPaths(unreadable, 5)}.`);

  const added = untracked.filter((path) => !skipped.has(path) && !unreadable.includes(path));
  const secrets = new Set([
    ...status.changed.map(({ path }) => path).filter((path) => isSecretFile(path) && !forced.has(path)),
    ...(await findSecretFiles(root, added)),
  ]);
  if (secrets.size) {
    warn(
      `Left out, as it may hold secrets: ${formatPaths([...secrets], 5)}. If the checks need it, add it to \`copyFiles\`.`,
    );
  }

  const changed = status.changed.filter(({ path }) => !secrets.has(path));
  const committed = status.head && forced.size ? await repository.entries(status.head) : [];
  const stored = new Map(committed.map((entry) => [entry.path, entry]));
  const candidates: IndexedPath[] = [
    ...changed.filter(({ path }) => !forced.has(path)),
    ...added.filter((path) => !secrets.has(path)).map((path) => ({ path })),
    ...also.map((path) => ({ path, stored: stored.get(path) })),
  ];
  return { changed, candidates };
}

function isReadable(file: string | Buffer): boolean {
  try {
    // Git stores a link as the name of its target, which need not exist.
    if (!tryLstat(file)?.isSymbolicLink()) accessSync(file, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

import {
  chmodSync,
  cpSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Git, userGit } from "./git.ts";
import { statsOf } from "./locate.ts";
import type { Change, Entry, Repository } from "./repository.ts";

/**
 * Takes the user's files from one tree to another: all of them or none, and never the index. Returns the paths that
 * stood in the way, because they are not what `from` says they are.
 */
export async function changeWorkingTree(
  repository: Repository,
  trees: { from: string; to: string },
  env: NodeJS.ProcessEnv,
): Promise<string[]> {
  const { project, gitDir } = repository;
  const changes = await repository.changes(trees.from, trees.to);
  const staging = mkdtempSync(join(repository.folder, "apply-"));

  try {
    return await repository.withIndex(async (index) => {
      // The user's git, so that their line ends and filters apply, with our objects and an index of our own.
      const git = userGit(project.root, env);
      const place = project.git ? {} : { GIT_DIR: gitDir, GIT_WORK_TREE: project.root };
      const aside = { env: { ...index, ...place, GIT_OBJECT_DIRECTORY: join(gitDir, "objects") } };

      const input = changes.map(({ path, after }) => (after ? `${path}\0` : "")).join("");
      await git(["read-tree", trees.to], aside);
      await git(["checkout-index", "-z", "--stdin", `--prefix=${staging}/`], { ...aside, input });

      const obstacles = await obstaclesTo(changes, repository, (args) => git(args, aside));
      if (!obstacles.length) swapIn(changes, staging, project.root);
      return obstacles;
    });
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

const parentsOf = (path: string) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

/** Looks at the disk itself: a snapshot leaves out ignored and secret files, and the user may have typed since. */
async function obstaclesTo(
  changes: Change[],
  repository: Repository,
  git: (args: string[]) => ReturnType<Git>,
): Promise<string[]> {
  const { root } = repository.project;
  const leaving = new Set(changes.filter(({ after }) => !after).map(({ path }) => path));

  const holds = async (entry: Entry, stats: Stats | undefined) => {
    if (!stats || stats.isDirectory()) return false;
    const file = join(root, entry.path);
    const [content] = await repository.read([entry]);
    if (content?.equals(stats.isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file))) return true;
    return (await git(["hash-object", "--", entry.path])) === entry.hash;
  };
  const isFree = (path: string, stats: Stats | undefined): boolean =>
    !stats ||
    leaving.has(path) ||
    (stats.isDirectory() &&
      readdirSync(join(root, path)).every((name) => isFree(`${path}/${name}`, statsOf(join(root, path, name)))));

  const obstacles: string[] = [];
  for (const { path, before } of changes) {
    const stats = statsOf(join(root, path));
    // A link among its parents would lead the write somewhere else.
    const isReachable = parentsOf(path).every(
      (parent) => leaving.has(parent) || (statsOf(join(root, parent))?.isDirectory() ?? true),
    );
    if (!isReachable || !(before ? await holds(before, stats) : isFree(path, stats))) obstacles.push(path);
  }
  return obstacles;
}

/** Old files are only moved aside until every new one is in place, so that a failure can be taken back. */
function swapIn(changes: Change[], staging: string, root: string): void {
  const aside = mkdtempSync(join(root, ".goal-apply-"));
  const undo: (() => void)[] = [];
  const move = (from: string, to: string) => {
    renameSync(from, to);
    undo.push(() => renameSync(to, from));
  };

  try {
    // Copied first, since the staging folder may be on another disk and that is the step that can run out of room.
    cpSync(staging, join(aside, "new"), { recursive: true, verbatimSymlinks: true });
    const pending = changes.map((change, index) => ({
      ...change,
      old: join(aside, `${index}-${basename(change.path).slice(0, 100)}`),
    }));
    for (const { path, old } of pending.filter(({ before }) => before)) move(join(root, path), old);

    for (const { path, before, after, old } of pending.filter(({ after }) => after)) {
      const [fresh, target] = [join(aside, "new", path), join(root, path)];
      if (before?.mode === after?.mode && lstatSync(old).isFile()) chmodSync(fresh, lstatSync(old).mode);
      if (statsOf(target)) move(target, `${old}-folder`);

      const made = mkdirSync(dirname(target), { recursive: true });
      if (made) undo.push(() => rmSync(made, { recursive: true }));
      move(fresh, target);
    }
  } catch (error) {
    // If even this fails, the folder stays, with the user's files in it.
    for (const step of undo.reverse()) step();
    rmSync(aside, { recursive: true, force: true });
    throw error;
  }

  rmSync(aside, { recursive: true, force: true });
  for (const { path } of changes.filter(({ after }) => !after)) removeEmptyParents(root, path);
}

function removeEmptyParents(root: string, path: string): void {
  try {
    for (const parent of parentsOf(path).reverse()) rmdirSync(join(root, parent));
  } catch {
    // This one still has something in it.
  }
}

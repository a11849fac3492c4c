import { rmSync } from "node:fs";
import { join } from "node:path";
import { formatPaths, toFsPath } from "./git/file-names.ts";
import { updateIndex } from "./git/git.ts";
import { tryLstat } from "./locate.ts";
import { withoutByProducts } from "./staging/by-products.ts";
import type { Checkout } from "./staging/checkout.ts";
import { findMovedFiles, type IndexedPath } from "./staging/compare.ts";
import { stageFiles } from "./staging/stage.ts";
import type { StagedPaths } from "./throwaway-git.ts";
import type { WorkspaceConfig } from "./workspace-config.ts";

/** A workspace, as far as git needs to know it. */
export interface WorkspaceFiles {
  checkout: Checkout;
  config: Pick<WorkspaceConfig, "installed" | "unfetched" | "encrypted">;
  /** The file with the ignore rules from outside the tree. */
  excludes: string;
}

/**
 * Stores a workspace's files as a git tree, without ignored or installed files. The tree is undefined if nothing was
 * touched. `notCarried` has a message for each change that a tree cannot hold.
 */
export async function captureFiles(
  files: WorkspaceFiles,
  staged: StagedPaths,
): Promise<{ tree?: string; notCarried: string[] }> {
  const { checkout, config } = files;
  const { git, root } = checkout;
  const [touched, { untracked }] = await Promise.all([listTouchedFiles(checkout), listWorkspaceFiles(files)]);

  const deleted = touched.filter(({ isDeleted }) => isDeleted).map(({ path }) => path);
  const { kept, untrack } = await findIgnoredChanges(files, staged, { deleted, untracked });
  const added = [...untracked, ...kept];

  const overwritten = (config.unfetched ?? []).filter((path) => tryLstat(toFsPath(root, path)));
  const notCarried = overwritten.length
    ? [
        `${formatPaths(overwritten)} would replace a file outside the sparse checkout of this partial clone. Add its folder with \`git sparse-checkout add\`.`,
      ]
    : [];
  if (!touched.length && !added.length && !untrack.length) return { notCarried };

  const problems = await stageFiles(checkout, [...touched, ...added.map((path) => ({ path }))], config.encrypted);
  await updateIndex(git, { removed: untrack, present: [] });
  const tree = await git(["write-tree", "--missing-ok"]);
  return { tree, notCarried: [...notCarried, ...problems.map(({ message }) => message)] };
}

async function listTouchedFiles({ git, filterlessEnv }: Checkout): Promise<(IndexedPath & { isDeleted: boolean })[]> {
  // Run without filters. They could only rule out files that turn out unchanged, and a failing filter would stop git.
  const fields = await git.list(["diff-files", "-z", "--ignore-submodules"], { env: filterlessEnv });
  return fields.flatMap((field, index) => {
    if (index % 2) return [];
    const [mode = "", , hash = "", , status] = field.slice(1).split(" ");
    return { path: fields[index + 1] ?? "", stored: { mode, hash }, isDeleted: status === "D" };
  });
}

/**
 * Finds changes to ignored files, which git tracks only on request. `kept` are files added with `git add --force` or
 * `git mv`, and tracked files that moved. `untrack` are files removed with `git rm --cached`.
 */
async function findIgnoredChanges(
  files: WorkspaceFiles,
  staged: StagedPaths,
  { deleted, untracked }: { deleted: string[]; untracked: string[] },
): Promise<{ kept: string[]; untrack: string[] }> {
  const { checkout } = files;
  const { git } = checkout;
  const listIgnored = () => git.list(["ls-files", "-z", "--cached", "--ignored", ...ignoreFlags(files)]);
  const ignored = new Set(deleted.length || staged.removed.length ? await listIgnored() : []);
  const untrack = staged.removed.filter((path) => ignored.has(path));

  const ordinary = new Set(withoutByProducts(deleted));
  const leaving = deleted.filter((path) => ignored.has(path) || !ordinary.has(path));
  const listed = new Set(untracked);
  const forced = new Set(staged.added.filter((path) => !listed.has(path)));
  if (!leaving.length && !forced.size) return { kept: [], untrack };

  const others = await git.list(["ls-files", "-z", "--others", ...installedFlags(files)]);
  const unlisted = others.filter((path) => !listed.has(path));
  const moved = new Set(await findMovedFiles(checkout, leaving, others));
  return { kept: unlisted.filter((path) => forced.has(path) || moved.has(path)), untrack };
}

/**
 * Rules given as --exclude override every .gitignore, so a command cannot get installed files captured by editing one.
 */
const installedFlags = ({ config }: WorkspaceFiles) =>
  config.installed.map(({ path }) => `--exclude=/${path.replace(/[\\*?[ ]/g, "\\$&")}`);

const ignoreFlags = (files: WorkspaceFiles) => [
  `--exclude-from=${files.excludes}`,
  "--exclude-per-directory=.gitignore",
  ...installedFlags(files),
];

/**
 * Lists the untracked files, plus those that the `git ls-files` flags ask for. If a command has created a nested
 * repository, its .git folder is deleted first. Otherwise git would hide the files in it, and obey its settings.
 */
export async function listWorkspaceFiles(
  files: WorkspaceFiles,
  ...flags: string[]
): Promise<{ tracked: string[]; deleted: Set<string>; untracked: string[] }> {
  const { git, root } = files.checkout;
  const lines = await git.list(["ls-files", "-z", "-t", ...flags, "--others", ...ignoreFlags(files)]);
  const tagged = (tag: string) => lines.filter((line) => line[0] === tag).map((line) => line.slice(2));
  const paths = tagged("?");

  const nested = paths
    .filter((path) => path.endsWith("/"))
    .map((path) => toFsPath(root, join(path, ".git")))
    .filter(tryLstat);
  for (const folder of nested) rmSync(folder, { recursive: true });
  if (nested.length) return listWorkspaceFiles(files, ...flags);
  return { tracked: tagged("H"), deleted: new Set(tagged("R")), untracked: withoutByProducts(paths) };
}

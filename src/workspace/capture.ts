import { rmSync } from "node:fs";
import { join } from "node:path";
import { type IndexedPath, movedFiles } from "./checked-out.ts";
import type { Checkout } from "./checkout.ts";
import { withoutByProducts } from "./excluded.ts";
import { fileAt, listPaths } from "./file-names.ts";
import { stage } from "./git.ts";
import { statsOf } from "./locate.ts";
import type { Site } from "./site.ts";
import { stageFiles } from "./stage.ts";
import type { Staged } from "./throwaway-git.ts";

/** A workspace, as far as git needs to know it. */
export interface WorkspaceFiles {
  checkout: Checkout;
  site: Pick<Site, "installed" | "unfetched" | "encrypted">;
  /** The file with the ignore rules from outside the tree. */
  excludes: string;
}

/**
 * Stores a workspace's files, less what is ignored or installed. The tree is undefined if nothing was touched.
 * `notCarried` has a message for each change that the tree cannot hold.
 */
export async function captureFiles(
  files: WorkspaceFiles,
  staged: Staged,
): Promise<{ tree?: string; notCarried: string[] }> {
  const { checkout, site } = files;
  const { git, root } = checkout;
  const [touched, { untracked }] = await Promise.all([touchedFiles(checkout), listFiles(files)]);

  const deleted = touched.filter(({ isDeleted }) => isDeleted).map(({ path }) => path);
  const { kept, untrack } = await ignoredChanges(files, staged, { deleted, untracked });
  const added = [...untracked, ...kept];

  const overwritten = (site.unfetched ?? []).filter((path) => statsOf(fileAt(root, path)));
  const notCarried = overwritten.length
    ? [
        `${listPaths(overwritten)} would replace a file outside the sparse checkout of this partial clone. Add its folder with \`git sparse-checkout add\`.`,
      ]
    : [];
  if (!touched.length && !added.length && !untrack.length) return { notCarried };

  const unstored = await stageFiles(checkout, [...touched, ...added.map((path) => ({ path }))], site.encrypted);
  await stage(git, { removed: untrack, present: [] });
  const tree = await git(["write-tree", "--missing-ok"]);
  return { tree, notCarried: [...notCarried, ...unstored.map(({ message }) => message)] };
}

async function touchedFiles({ git, filterlessEnv }: Checkout): Promise<(IndexedPath & { isDeleted: boolean })[]> {
  // Filters would only tell git which of the files are unchanged after all, and a failing one would stop it.
  const fields = await git.list(["diff-files", "-z", "--ignore-submodules"], { env: filterlessEnv });
  return fields.flatMap((field, index) => {
    if (index % 2) return [];
    const [mode = "", , hash = "", , status] = field.slice(1).split(" ");
    return { path: fields[index + 1] ?? "", stored: { mode, hash }, isDeleted: status === "D" };
  });
}

/**
 * Git tracks an ignored file only on request. `kept` are those that a command added with `git add --force` or `git mv`,
 * and tracked ones that have moved. `untrack` are those that it took out with `git rm --cached`.
 */
async function ignoredChanges(
  files: WorkspaceFiles,
  staged: Staged,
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
  const moved = new Set(await movedFiles(checkout, leaving, others));
  return { kept: unlisted.filter((path) => forced.has(path) || moved.has(path)), untrack };
}

/** Rules given as --exclude outrank any .gitignore, which a command could have changed. */
const installedFlags = ({ site }: WorkspaceFiles) =>
  site.installed.map(({ path }) => `--exclude=/${path.replace(/[\\*?[ ]/g, "\\$&")}`);

const ignoreFlags = (files: WorkspaceFiles) => [
  `--exclude-from=${files.excludes}`,
  "--exclude-per-directory=.gitignore",
  ...installedFlags(files),
];

/**
 * The untracked files, and in the same process the others that these flags ask for. It first deletes the git folder of
 * any repository that a command has made: the files there are work, but git would hide them and obey its settings.
 */
export async function listFiles(
  files: WorkspaceFiles,
  ...flags: string[]
): Promise<{ tracked: string[]; deleted: Set<string>; untracked: string[] }> {
  const { git, root } = files.checkout;
  const lines = await git.list(["ls-files", "-z", "-t", ...flags, "--others", ...ignoreFlags(files)]);
  const tagged = (tag: string) => lines.filter((line) => line[0] === tag).map((line) => line.slice(2));
  const paths = tagged("?");

  const nested = paths
    .filter((path) => path.endsWith("/"))
    .map((path) => fileAt(root, join(path, ".git")))
    .filter(statsOf);
  for (const folder of nested) rmSync(folder, { recursive: true });
  if (nested.length) return listFiles(files, ...flags);
  return { tracked: tagged("H"), deleted: new Set(tagged("R")), untracked: withoutByProducts(paths) };
}

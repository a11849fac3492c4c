import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Checkout } from "./checkout.ts";
import { withoutByProducts } from "./excluded.ts";
import { fileAt, listPaths } from "./file-names.ts";
import { statsOf } from "./locate.ts";
import { keptIgnoredFiles } from "./moved-files.ts";
import type { Site } from "./site.ts";
import { type Candidate, stageFiles } from "./stage.ts";

/** A workspace, as far as git needs to know it. */
export interface Files {
  checkout: Checkout;
  site: Pick<Site, "installed" | "unfetched" | "encrypted">;
  /** The file with the ignore rules from outside the tree. */
  excludes: string;
  /** Whether a command may have changed the index of the workspace's throwaway repository. */
  hasStaged: boolean;
}

/**
 * Stores a workspace's files, less what is ignored or installed. The tree is undefined if nothing was touched.
 * `notCarried` has a message for each change that the tree cannot hold.
 */
export async function captureFiles(files: Files): Promise<{ tree?: string; notCarried: string[] }> {
  const { checkout, site, hasStaged } = files;
  const { git, root } = checkout;
  const [touched, { untracked }] = await Promise.all([touchedFiles(checkout), listFiles(files)]);

  const deleted = touched.filter(({ isDeleted }) => isDeleted).map(({ path }) => path);
  const ignoreFlags = ignoreFlagsOf(files);
  const ignored = await keptIgnoredFiles(git, { root, ignoreFlags, hasStaged }, deleted);
  const isInstalled = (path: string) => site.installed.some((each) => `${path}/`.startsWith(`${each.path}/`));
  const added = [...untracked, ...withoutByProducts(ignored).filter((path) => !isInstalled(path))];

  const overwritten = (site.unfetched ?? []).filter((path) => statsOf(fileAt(root, path)));
  const notCarried = overwritten.length
    ? [
        `${listPaths(overwritten)} would replace a file outside the sparse checkout of this partial clone. Add its folder with \`git sparse-checkout add\`.`,
      ]
    : [];
  if (!touched.length && !added.length) return { notCarried };

  const unstored = await stageFiles(checkout, [...touched, ...added.map((path) => ({ path }))], site.encrypted);
  const tree = await git(["write-tree", "--missing-ok"]);
  return { tree, notCarried: [...notCarried, ...unstored.map(({ message }) => message)] };
}

async function touchedFiles({ git, filterlessEnv }: Checkout): Promise<(Candidate & { isDeleted: boolean })[]> {
  // Filters would only tell git which of the files are unchanged after all, and a failing one would stop it.
  const fields = await git.list(["diff-files", "-z", "--ignore-submodules"], { env: filterlessEnv });
  return fields.flatMap((field, index) => {
    if (index % 2) return [];
    const [mode = "", , hash = "", , status] = field.slice(1).split(" ");
    return { path: fields[index + 1] ?? "", stored: { mode, hash }, isDeleted: status === "D" };
  });
}

function ignoreFlagsOf({ excludes, site }: Files): string[] {
  // Rules given as --exclude outrank any .gitignore, which a command could have changed.
  const installed = site.installed.map(({ path }) => `--exclude=/${path.replace(/[\\*?[ ]/g, "\\$&")}`);
  return [`--exclude-from=${excludes}`, "--exclude-per-directory=.gitignore", ...installed];
}

/** The untracked files, and in the same process the others that these flags ask for. */
export async function listFiles(
  files: Files,
  ...flags: string[]
): Promise<{ tracked: string[]; deleted: Set<string>; untracked: string[] }> {
  const { git, root } = files.checkout;
  const lines = await git.list(["ls-files", "-z", "-t", ...flags, "--others", ...ignoreFlagsOf(files)]);
  const tagged = (tag: string) => lines.filter((line) => line[0] === tag).map((line) => line.slice(2));
  const paths = tagged("?");

  // Scaffolding tools make repositories. Their files are work, but git would hide them and obey their settings.
  const nested = paths
    .filter((path) => path.endsWith("/"))
    .map((path) => fileAt(root, join(path, ".git")))
    .filter(statsOf);
  for (const folder of nested) rmSync(folder, { recursive: true });
  if (nested.length) return listFiles(files, ...flags);
  return { tracked: tagged("H"), deleted: new Set(tagged("R")), untracked: withoutByProducts(paths) };
}

import { basename, join } from "node:path";
import type { Git } from "./git.ts";
import { statsOf } from "./locate.ts";

/**
 * Ignored files that belong in a result all the same: those that a command added with `git add --force` or `git mv`,
 * and those that were tracked against the ignore rules and have moved. `ignoreFlags` are the rules, for `ls-files`.
 */
export async function keptIgnoredFiles(
  git: Git,
  workspace: { root: string; ignoreFlags: string[]; hasStaged: boolean },
  deleted: string[],
): Promise<string[]> {
  const { root, ignoreFlags, hasStaged } = workspace;
  const listIgnored = (which: string, env?: NodeJS.ProcessEnv) =>
    git.list(["ls-files", "-z", which, "--ignored", ...ignoreFlags], { env });

  // A command may have put anything in place of its index, so only the names are taken, from a plain file.
  const index = join(root, ".git/index");
  const isReadable = hasStaged && statsOf(join(root, ".git"))?.isDirectory() && statsOf(index)?.isFile();
  const staged = new Set(isReadable ? await listIgnored("--cached", { GIT_INDEX_FILE: index }).catch(() => []) : []);

  const gone = new Set(deleted);
  const tracked = deleted.length ? await listIgnored("--cached") : [];
  const moved = new Set(tracked.filter((path) => gone.has(path)).map((path) => basename(path)));
  if (!staged.size && !moved.size) return [];

  return (await listIgnored("--others")).filter((path) => staged.has(path) || moved.has(basename(path)));
}

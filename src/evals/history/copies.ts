import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { onGitError, userGit } from "../../workspace/git/git.ts";

/**
 * Finds the places where a model could read a checkout's later history: its git folders, worktrees and local remotes.
 */
export async function findHistoryCopies(root: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const git = userGit(root, env);
  const gitFolder = await git(["rev-parse", "--path-format=absolute", "--git-common-dir"]).catch(onGitError(""));
  if (!gitFolder) return [];

  const answers = await Promise.all([
    git(["worktree", "list", "--porcelain"]),
    git(["-c", "core.quotePath=false", "count-objects", "--verbose"]),
    git(["remote", "--verbose"]),
  ]);
  const named = answers
    .join("\n")
    .matchAll(/^(?:worktree|alternate:) (.+)$|^\S+\t(?:file:\/\/)?(.+) \((?:fetch|push)\)/gm);

  const paths = [...named].map(([, folder, remote]) => resolve(root, folder ?? remote ?? ""));
  const found = [gitFolder, ...paths].filter((path) => existsSync(path));
  return [...new Set(found.map((path) => realpathSync(path)))];
}

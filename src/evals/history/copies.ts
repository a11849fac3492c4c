import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { userGit } from "../../workspace/git/git.ts";
import { findProject } from "../../workspace/git/project.ts";

/**
 * Finds the places where a model could read a checkout's later history: its git folders, worktrees and local remotes.
 */
export async function findHistoryCopies(root: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const project = await findProject(root, env);
  if (!project.git) return [];

  const git = userGit(root, env);
  const answers = await Promise.all([
    git(["worktree", "list", "--porcelain"]),
    git(["-c", "core.quotePath=false", "count-objects", "--verbose"]),
    git(["remote", "--verbose"]),
  ]);
  const named = answers
    .join("\n")
    .matchAll(/^(?:worktree|alternate:) (.+)$|^\S+\t(?:file:\/\/)?(.+) \((?:fetch|push)\)/gm);

  const paths = [...named].map(([, folder, remote]) => resolve(project.root, folder ?? remote ?? ""));
  const found = [project.git.folder, ...paths].filter((path) => existsSync(path));
  return [...new Set(found.map((path) => realpathSync(path)))];
}

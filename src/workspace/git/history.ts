import { existsSync } from "node:fs";
import { join } from "node:path";
import { GitError, onGitError } from "./git.ts";
import { GOAL_IDENTITY, type Repository } from "./repository.ts";

const MAX_COMMITS = 500;
const MAX_SUBJECTS = 50;
/** A commit that changes more files says little about any of them. */
const MAX_FILES_PER_COMMIT = 20;

export interface Commit {
  hash: string;
  subject: string;
  files: string[];
}

export function shallowVariables({ git }: Repository["project"]) {
  const shallow = git && join(git.folder, "shallow");
  return shallow && existsSync(shallow) ? { GIT_SHALLOW_FILE: shallow } : {};
}

/** The subjects of the latest commits that people made, newest first. */
export async function readSubjects({ git, project }: Repository, head: string): Promise<string[]> {
  const args = ["log", `--max-count=${MAX_SUBJECTS}`, "--no-merges", "--format=%ce %ae %s", head];
  const log = await git(args, { env: shallowVariables(project) }).catch(onGitError(""));
  return log.split("\n").flatMap((line) => {
    const [, committer, author = "", subject] = /^(\S*) (\S*) (.+)/.exec(line) ?? [];
    return subject && committer !== GOAL_IDENTITY.email && !author.includes("[bot]") ? subject : [];
  });
}

/** The latest small commits up to `head`, newest first. */
export async function readHistory(
  { git, project }: Pick<Repository, "git" | "project">,
  head: string,
  signal?: AbortSignal,
): Promise<Commit[]> {
  const env = shallowVariables(project);
  const flags = [
    `--max-count=${MAX_COMMITS}`,
    "--min-parents=1",
    "--no-merges",
    "--no-renames",
    "--name-only",
    "--format=%x00%H %s",
  ];
  // A partial clone may lack the older trees.
  const log = await git(["-c", "core.quotePath=false", "log", ...flags, head], { env, signal }).catch(
    (error: unknown) => {
      if (error instanceof GitError) return String(error.output);
      throw error;
    },
  );
  return log.split("\0").flatMap((entry) => {
    const [first = "", ...files] = entry.split("\n").filter(Boolean);
    const [hash = "", subject = ""] = first.split(/ (.*)/);
    return files.length && files.length <= MAX_FILES_PER_COMMIT ? { hash, subject, files } : [];
  });
}

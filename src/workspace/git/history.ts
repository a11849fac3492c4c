import { existsSync } from "node:fs";
import { join } from "node:path";
import { GitError } from "./git.ts";
import type { Repository } from "./repository.ts";

const MAX_COMMITS = 500;
/** A commit that changes more files says little about any of them. */
const MAX_FILES_PER_COMMIT = 20;

export interface Commit {
  hash: string;
  subject: string;
  files: string[];
}

/** The latest small commits up to `head`, newest first. */
export async function readHistory(
  { git, project }: Pick<Repository, "git" | "project">,
  head: string,
  signal?: AbortSignal,
): Promise<Commit[]> {
  const shallow = project.git && join(project.git.folder, "shallow");
  const env = shallow && existsSync(shallow) ? { GIT_SHALLOW_FILE: shallow } : {};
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
      if (error instanceof GitError) return error.stdout;
      throw error;
    },
  );
  return log.split("\0").flatMap((entry) => {
    const [first = "", ...files] = entry.split("\n").filter(Boolean);
    const [hash = "", subject = ""] = first.split(/ (.*)/);
    return files.length && files.length <= MAX_FILES_PER_COMMIT ? { hash, subject, files } : [];
  });
}

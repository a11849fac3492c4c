import { type Git, GitError } from "../git/git.ts";
import type { TreeEntry } from "../git/repository.ts";
import { settingsAsEnv } from "../staging/conversion.ts";

export interface GitStatus {
  head: string | null;
  branch: string | null;
  /** Tracked files that may differ from HEAD. */
  changed: StatusEntry[];
  /** Files that are no longer tracked, or no longer there. */
  removed: string[];
  untracked: string[];
  /** Files with conflicts that a merge, rebase or stash left. */
  unmerged: string[];
}

export interface StatusEntry {
  path: string;
  /** The file's mode and hash in HEAD. */
  stored?: Pick<TreeEntry, "mode" | "hash">;
  /** The mode that git would commit. With `core.fileMode=false` it comes from the index, and not from the disk. */
  mode: string;
}

const FILTER_TIMEOUT_MS = 10_000;

/** `gitEnv` sets GIT_DIR and GIT_WORK_TREE when the project is not a git repository. */
export async function readGitStatus(git: Git, gitEnv: NodeJS.ProcessEnv, headOnly = false): Promise<GitStatus> {
  const flags = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=dirty"];
  const command = ["status", ...flags, `--untracked-files=${headOnly ? "no" : "all"}`];
  try {
    return parseGitStatus(await git.list(command, { env: gitEnv, timeoutMs: FILTER_TIMEOUT_MS }));
  } catch (error) {
    if (!(error instanceof GitError)) throw error;

    // A filter may have failed or stalled, so try again without filters. Git then only lists more files as possibly
    // changed.
    const filters = await git.list(["config", "-z", "--name-only", "--get-regexp", "^filter\\."]).catch(() => []);
    const env = { ...gitEnv, ...settingsAsEnv(filters.map((name) => [name, ""])) };
    return parseGitStatus(await git.list(command, { env }));
  }
}

export function parseGitStatus(lines: string[]): GitStatus {
  const status: GitStatus = { head: null, branch: null, changed: [], removed: [], untracked: [], unmerged: [] };
  for (const line of lines) {
    const [kind, key = "", ...rest] = line.split(" ");
    if (kind === "?") status.untracked.push(line.slice(2));
    if (kind === "u") status.unmerged.push(rest.slice(8).join(" "));
    if (kind === "1") {
      const [, headMode = "", , mode = "", hash = ""] = rest;
      const path = rest.slice(6).join(" ");
      if (key.includes("D")) status.removed.push(path);
      else status.changed.push({ path, mode, ...(Number(headMode) && { stored: { mode: headMode, hash } }) });
    }

    const value = kind === "#" && !/^\((initial|detached)\)$/.test(rest.join(" ")) ? rest.join(" ") : null;
    if (value && key === "branch.oid") status.head = value;
    if (value && key === "branch.head") status.branch = value;
  }
  return status;
}

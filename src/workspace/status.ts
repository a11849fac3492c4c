import { settingsAsEnv } from "./conversion.ts";
import { type Git, GitError } from "./git.ts";
import type { Entry } from "./repository.ts";

export interface Status {
  head: string | null;
  branch: string | null;
  /** Tracked files that may differ from HEAD. */
  changed: ChangedFile[];
  /** Files that are no longer tracked, or no longer there. */
  removed: string[];
  untracked: string[];
  /** Files with conflicts that a merge, rebase or stash left. */
  unmerged: string[];
}

export interface ChangedFile {
  path: string;
  /** As HEAD has it. */
  stored?: Pick<Entry, "mode" | "hash">;
  /** The mode that git would commit. With `core.fileMode=false` it comes from the index, and not from the disk. */
  mode: string;
}

const FILTER_PATIENCE_MS = 10_000;

/** `place` points git at a folder that is no repository. */
export async function readStatus(git: Git, place: NodeJS.ProcessEnv, headOnly = false): Promise<Status> {
  const flags = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=dirty"];
  const command = ["status", ...flags, `--untracked-files=${headOnly ? "no" : "all"}`];
  try {
    return parseStatus(await git.list(command, { env: place, timeoutMs: FILTER_PATIENCE_MS }));
  } catch (error) {
    if (!(error instanceof GitError)) throw error;

    // A filter may have failed or stalled. Without filters, git only lists more files as possibly changed.
    const filters = await git.list(["config", "-z", "--name-only", "--get-regexp", "^filter\\."]).catch(() => []);
    const env = { ...place, ...settingsAsEnv(filters.map((name) => [name, ""])) };
    return parseStatus(await git.list(command, { env }));
  }
}

export function parseStatus(lines: string[]): Status {
  const status: Status = { head: null, branch: null, changed: [], removed: [], untracked: [], unmerged: [] };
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

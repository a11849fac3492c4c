import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFileAtomically } from "../../base/atomic-file.ts";
import { digest } from "../../base/digest.ts";
import { buildId } from "../../base/startup-cache.ts";
import { decodeNames } from "../git/file-names.ts";
import { GitError, onGitError } from "../git/git.ts";
import { shallowVariables } from "../git/history.ts";
import { isPlainMode, type Repository, type TreeEntry } from "../git/repository.ts";
import { isSecretFile } from "./secret-files.ts";

/** The secret files in the history of `tips`. It is stored, so it holds their hashes and not their contents. */
interface Scan {
  version: string;
  tips: string[];
  files: TreeEntry[];
}

/** Bounds the output that is held in memory. */
const COMMITS_PER_BATCH = 2000;
/** One change in git's raw format. A merge has a mode and a hash for each parent, and those of the result come last. */
const RAW_CHANGE = /:+(?:\d{6} )+(?<=(\d{6}) )(?:\w+ )+(?<= (\w+) )[A-Z]+\0([^\0]+)\0/g;

/**
 * Lists every version of a secret file in the history of these commits. Only the commits that are new since the last
 * call are read. The private repository has no remote, so nothing is fetched for a partial clone.
 */
export async function listSecretFileVersions(
  repository: Repository,
  tips: string[],
  signal: AbortSignal,
): Promise<TreeEntry[]> {
  const { git, project, folder } = repository;
  const env = shallowVariables(project);
  const cacheFile = join(folder, "secret-history.json");
  // Deepening a shallow clone adds commits below the known tips.
  const version = digest(`${buildId} ${env.GIT_SHALLOW_FILE ? readFileSync(env.GIT_SHALLOW_FILE, "utf8") : ""}`);
  const stored: Scan | undefined = existsSync(cacheFile) ? JSON.parse(readFileSync(cacheFile, "utf8")) : undefined;
  const known = stored?.version === version ? stored : { tips: [], files: [] };
  if (tips.every((tip) => known.tips.some((each) => each === tip))) return known.files;

  const input = [...tips, ...known.tips.map((tip) => `^${tip}`), ""].join("\n");
  const listed = await git(["rev-list", "--ignore-missing", "--stdin"], { input, env, signal }).catch(onGitError(null));
  const commits = listed?.match(/.+/g) ?? [];
  const files = new Map(known.files.map((file) => [file.hash, file]));
  let isComplete = listed !== null;

  for (let start = 0; start < commits.length; start += COMMITS_PER_BATCH) {
    const batch = `${commits.slice(start, start + COMMITS_PER_BATCH).join("\n")}\n`;
    const args = ["diff-tree", "--stdin", "-r", "-z", "-c", "--raw", "--root", "--no-renames", "--no-commit-id"];
    const output = await git.bytes(args, { input: batch, env, signal }).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      // A partial clone may lack the older trees. A command in the workspace cannot read those either.
      isComplete = false;
      return error.output;
    });
    for (const [, mode = "", hash = "", path = ""] of decodeNames(output).matchAll(RAW_CHANGE))
      if (isPlainMode(mode) && isSecretFile(path)) files.set(hash, { path, mode, hash });
    if (!isComplete) break;
  }

  const scan: Scan = { version, tips, files: [...files.values()] };
  if (isComplete) writeFileAtomically(cacheFile, JSON.stringify(scan), 0o600);
  return scan.files;
}

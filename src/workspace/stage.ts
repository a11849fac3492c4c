import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Checkout } from "./checkout.ts";
import { type Attributes, convertedPaths, trustsModes } from "./conversion.ts";
import { fileAt, listPaths, nulSeparated, parentsOf } from "./file-names.ts";
import { GitError, stage } from "./git.ts";
import { statsOf } from "./locate.ts";
import type { Entry } from "./repository.ts";

/** A path that may have changed, and what the index has for it. */
export interface Candidate {
  path: string;
  stored?: Pick<Entry, "mode" | "hash">;
}

/** Files that could not be stored as the user's git would store them. The index has them as it had before. */
export interface Unstored {
  paths: string[];
  /** A filter failed, as opposed to one that is not set up. */
  isFailure: boolean;
  /** The cause and the cure. */
  message: string;
}

const MAX_COMPARED_BYTES = 100 * 1024 * 1024;
const FILTER_START_MS = 20_000;
const FILTER_MS_PER_FILE = 200;
const FILTER_BYTES_PER_MS = 5000;

/**
 * Makes the index agree with the files at these paths, as `git add` would. `encrypted` are files that must not be
 * stored without a filter, even if they move or their attributes change.
 */
export async function stageFiles(
  checkout: Checkout,
  candidates: Candidate[],
  encrypted: string[] = [],
): Promise<Unstored[]> {
  const { git, root, conversion, repository } = checkout;
  const isStorable = storableUnder(root);
  const present = candidates.filter(({ path }) => isStorable(path));
  const kept = new Set(present);
  const removed = pathsOf(candidates.filter((candidate) => !kept.has(candidate)));

  // These go first, since git would still read a deleted .gitattributes from the index.
  await stage(git, { removed, present: [] });
  const converted = await convertedPaths(git, pathsOf(present));
  const leaving = new Set(removed.filter((path) => encrypted.includes(path)).map((path) => basename(path)));
  const wasEncrypted = ({ path, stored }: Candidate) =>
    stored ? encrypted.includes(path) : leaving.has(basename(path));
  const isSpecial = (candidate: Candidate) => converted.has(candidate.path) || wasEncrypted(candidate);
  const special = await withoutUnchanged(checkout, present.filter(isSpecial));
  await stage(git, { removed: [], present: pathsOf(present.filter((candidate) => !isSpecial(candidate))) });

  // Without a repository nothing is committed, so no filter is missed.
  const filterOf = (path: string) => (repository.project.git ? converted.get(path)?.filter : undefined);
  const unstored = missingFilters(special, filterOf, checkout);
  const exposed = pathsOf(present.filter(wasEncrypted)).filter((path) => special.includes(path) && !filterOf(path));
  if (exposed.length) {
    const message = `${listPaths(exposed)} would be committed without the git filter that it has had, as .gitattributes does not name one for it. Make that change yourself.`;
    unstored.push({ paths: exposed, isFailure: false, message });
  }

  const fit = special.filter((path) => !unstored.some(({ paths }) => paths.includes(path)));
  try {
    const options = { env: checkout.strictEnv, timeoutMs: filterTimeout(root, fit, converted) };
    await stage(git, { removed: [], present: fit }, options);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const names = [...new Set(fit.flatMap((path) => filterOf(path) ?? []))].filter((name) => conversion.filters[name]);
    const how = names.length ? `the git filter ${names.join(" or ")}` : "the encoding that .gitattributes names";
    const message = `Git cannot store ${listPaths(fit)} with ${how}. It says: ${error.reason}\nSee that \`git add\` works for such a file.`;
    unstored.push({ paths: fit, isFailure: true, message });
  }
  return unstored;
}

const pathsOf = (candidates: Candidate[]) => candidates.map(({ path }) => path);

/** Git cannot hold a pipe or a socket, or a file behind a link to a folder, so for git such a file is gone. */
function storableUnder(root: string): (path: string) => boolean {
  const folders = new Map<string, boolean>();
  const isFolder = (path: string) => {
    if (!folders.has(path)) folders.set(path, statsOf(fileAt(root, path))?.isDirectory() ?? false);
    return folders.get(path);
  };
  return (path) => {
    const stats = parentsOf(path).every(isFolder) ? statsOf(fileAt(root, path)) : undefined;
    return Boolean(stats?.isFile() || stats?.isSymbolicLink());
  };
}

/** Git ignores a filter that is not set up, and would store a file of a locked git-crypt repository in plain text. */
function missingFilters(paths: string[], filterOf: (path: string) => string | undefined, { conversion }: Checkout) {
  const names = [...new Set(paths.flatMap((path) => filterOf(path) ?? []))];
  return names
    .filter((name) => !conversion.filters[name])
    .map((name): Unstored => {
      const affected = paths.filter((path) => filterOf(path) === name);
      const cure = `Set it up (for example with \`git-crypt unlock\` or \`git lfs install\`). If the files may be stored as they are, run: git config filter.${name}.clean cat`;
      const message = `${listPaths(affected)} needs the git filter ${name}, which is not set up in this repository. ${cure}`;
      return { paths: affected, isFailure: false, message };
    });
}

/** Long enough for large files, and still an end to a filter that waits for a passphrase. */
function filterTimeout(root: string, paths: string[], converted: Map<string, Attributes>): number | undefined {
  if (!paths.some((path) => converted.get(path)?.filter)) return undefined;
  const bytes = paths.reduce((sum, path) => sum + (statsOf(fileAt(root, path))?.size ?? 0), 0);
  return FILTER_START_MS + paths.length * FILTER_MS_PER_FILE + bytes / FILTER_BYTES_PER_MS;
}

/**
 * The paths of the converted files that really changed. Storing an untouched one again can give other bytes: an old
 * CRLF file under `eol=crlf` is normalised, and some encryption differs each time.
 */
async function withoutUnchanged(checkout: Checkout, candidates: Candidate[]): Promise<string[]> {
  const isSameMode = ({ path, stored }: Candidate) => {
    const isExecutable = Boolean((statsOf(fileAt(checkout.root, path))?.mode ?? 0) & 0o100);
    return !trustsModes(checkout.conversion) || isExecutable === (stored?.mode === "100755");
  };
  const unchanged = await filesAsStored(checkout, candidates.filter(isSameMode));
  return pathsOf(candidates).filter((path) => !unchanged.has(path));
}

/** Those of these files that hold exactly what the index has for them, either as it is stored or as git writes it. */
export async function filesAsStored(checkout: Checkout, candidates: Candidate[]): Promise<Set<string>> {
  const { git, root, repository } = checkout;
  const comparable = candidates.filter(({ path, stored }) => {
    const stats = statsOf(fileAt(root, path));
    return stored && stats?.isFile() && stats.size <= MAX_COMPARED_BYTES;
  });
  const bytesOf = (path: string) => readFileSync(fileAt(root, path));

  const same = new Set(pathsOf(comparable.filter(({ path, stored }) => isBlob(bytesOf(path), stored?.hash ?? ""))));
  const rest = pathsOf(comparable).filter((path) => !same.has(path));
  if (!rest.length) return same;

  const folder = mkdtempSync(join(repository.folder, "compare-"));
  try {
    const options = { input: nulSeparated(rest), timeoutMs: FILTER_START_MS + rest.length * FILTER_MS_PER_FILE };
    // A file that git cannot write counts as changed, and storing it then reports the fault.
    await git(["checkout-index", "-z", "--stdin", `--prefix=${folder}/`], options).catch(() => {});
    for (const path of rest) {
      const written = fileAt(folder, path);
      if (statsOf(written)?.isFile() && readFileSync(written).equals(bytesOf(path))) same.add(path);
    }
    return same;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function isBlob(bytes: Buffer, hash: string): boolean {
  const hasher = createHash(hash.length === 64 ? "sha256" : "sha1");
  return hasher.update(`blob ${bytes.length}\0`).update(bytes).digest("hex") === hash;
}

import { formatPaths, listParentFolders, toFsPath } from "../git/file-names.ts";
import { GitError, updateIndex } from "../git/git.ts";
import { tryLstat } from "../locate.ts";
import type { Checkout } from "./checkout.ts";
import {
  filterTimeout,
  findMovedFiles,
  findUnchangedFiles,
  type IndexedPath,
  readComparableFile,
  withCheckedOut,
} from "./compare.ts";
import { findConvertedPaths, isDecryptingFilter, trustsModes } from "./conversion.ts";

/** Files that could not be stored as the user's git would store them. Their index entries are unchanged. */
interface StagingProblem {
  paths: string[];
  /** True if a filter ran and failed. False for other causes, such as a filter that is not set up. */
  isFailure: boolean;
  /** Says what is wrong and how to fix it. */
  message: string;
}

type FilterLookup = (path: string) => string | undefined;

/** Enough of a file's start to tell ciphertext or an LFS pointer from the content. */
const HEADER_BYTES = 20;

const toPaths = (files: IndexedPath[]) => files.map(({ path }) => path);

const reportProblem = (paths: string[], describe: (listed: string) => string): StagingProblem[] =>
  paths.length ? [{ paths, isFailure: false, message: describe(formatPaths(paths)) }] : [];

/**
 * Makes the index agree with the files at these paths, as `git add` would. `encrypted` are files that must not be
 * stored without a filter, even if they move or their attributes change.
 */
export async function stageFiles(
  checkout: Checkout,
  files: IndexedPath[],
  encrypted: string[] = [],
): Promise<StagingProblem[]> {
  const { git, root, repository } = checkout;
  const isStorable = createStorableTest(root);
  const present = files.filter(({ path }) => isStorable(path));
  const removed = toPaths(files).filter((path) => !isStorable(path));

  const leaving = removed.filter((path) => encrypted.includes(path));
  const moved = await findMovedFiles(checkout, leaving, toPaths(present));
  const wasEncrypted = (path: string) => encrypted.includes(path) || moved.includes(path);

  // Stage removals first, because git would still read a deleted .gitattributes from the index.
  await updateIndex(git, { removed, present: [] });
  const converted = await findConvertedPaths(git, toPaths(present));
  const isConverted = ({ path }: IndexedPath) => converted.has(path) || wasEncrypted(path);
  const changed = await withoutUnchanged(checkout, present.filter(isConverted));

  // A project that is not a git repository has no filters, so none can be missing.
  const getFilter: FilterLookup = (path) => (repository.project.git ? converted.get(path)?.filter : undefined);
  const problems = [
    ...findMissingFilters(checkout, toPaths(changed), getFilter),
    ...(await findAlreadyFiltered(checkout, changed, getFilter)),
    ...reportProblem(
      toPaths(changed).filter((path) => wasEncrypted(path) && !getFilter(path)),
      (listed) =>
        `Git would store ${listed} in plain text, as .gitattributes no longer names its filter. Make that change yourself.`,
    ),
  ];

  await updateIndex(git, { removed: [], present: toPaths(present.filter((file) => !isConverted(file))) });
  const storable = toPaths(changed).filter((path) => !problems.some(({ paths }) => paths.includes(path)));
  return [...problems, ...(await stageConverted(checkout, storable, getFilter))];
}

async function stageConverted(
  { git, root, strictEnv }: Checkout,
  paths: string[],
  getFilter: FilterLookup,
): Promise<StagingProblem[]> {
  const filters = [...new Set(paths.flatMap((path) => getFilter(path) ?? []))];
  const bytes = paths.reduce((sum, path) => sum + (tryLstat(toFsPath(root, path))?.size ?? 0), 0);
  const timeoutMs = filters.length ? filterTimeout(paths.length, bytes) : undefined;
  try {
    await updateIndex(git, { removed: [], present: paths }, { env: strictEnv, timeoutMs });
    return [];
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const how = filters.length ? `the git filter ${filters.join(" or ")}` : "the encoding that .gitattributes names";
    const message = `Git cannot store ${formatPaths(paths)} with ${how}. It says: ${error.reason}\nSee that \`git add\` works for such a file.`;
    return [{ paths, isFailure: true, message }];
  }
}

/** Git cannot store a pipe, a socket, or a file behind a link to a folder. Such a path counts as deleted. */
function createStorableTest(root: string): (path: string) => boolean {
  const known = new Map<string, ReturnType<typeof tryLstat>>();
  const statsAt = (path: string) => {
    if (!known.has(path)) known.set(path, tryLstat(toFsPath(root, path)));
    return known.get(path);
  };
  return (path) => {
    const stats = listParentFolders(path).every((parent) => statsAt(parent)?.isDirectory()) ? statsAt(path) : undefined;
    return Boolean(stats?.isFile() || stats?.isSymbolicLink());
  };
}

/**
 * Git silently skips a filter that is not set up. In a locked git-crypt repository, it would store the file in plain
 * text.
 */
function findMissingFilters({ conversion }: Checkout, paths: string[], getFilter: FilterLookup): StagingProblem[] {
  const names = [...new Set(paths.flatMap((path) => getFilter(path) ?? []))].filter(
    (name) => !conversion.filters[name],
  );
  return names.flatMap((name) =>
    reportProblem(
      paths.filter((path) => getFilter(path) === name),
      (listed) =>
        `Git cannot store ${listed}, as the filter ${name} is not set up in this repository. Set it up, for example with \`git-crypt unlock\` or \`git lfs install\`. If the files may be stored as they are, run: git config filter.${name}.clean cat`,
    ),
  );
}

/**
 * Finds files that were edited in their stored form. The git inside a workspace has no filters, so `git checkout` or
 * `git stash` there writes ciphertext or an LFS pointer. Storing an edit of that would filter it a second time.
 */
async function findAlreadyFiltered(
  checkout: Checkout,
  files: IndexedPath[],
  getFilter: FilterLookup,
): Promise<StagingProblem[]> {
  const { conversion, repository, root } = checkout;
  const isFiltered = (path: string) => getFilter(path) === "lfs" || isDecryptingFilter(conversion, getFilter(path));
  const entries = files.flatMap(({ path, stored }) => (stored && isFiltered(path) ? { path, ...stored } : []));
  if (!entries.length) return [];

  const blobs = await repository.read(entries);
  const paths = await withCheckedOut(checkout, toPaths(entries), (folder) =>
    toPaths(entries).filter((path, index) => {
      const header = blobs[index]?.subarray(0, HEADER_BYTES) ?? Buffer.of();
      const hasHeader = (content?: Buffer) => content?.subarray(0, HEADER_BYTES).equals(header);
      return hasHeader(readComparableFile(root, path)) && hasHeader(readComparableFile(folder, path)) === false;
    }),
  );
  return reportProblem(
    paths,
    (listed) =>
      `A git command wrote ${listed} in its stored form, without the git filter, and that was then edited. Change such files without \`git checkout\`, \`git stash\` or \`git reset\`.`,
  );
}

/**
 * Keeps only the converted files that really changed. Storing an untouched file again can give different bytes: git
 * normalises an old CRLF file under `eol=crlf`, and some encryption differs each time.
 */
async function withoutUnchanged(checkout: Checkout, files: IndexedPath[]): Promise<IndexedPath[]> {
  const isSameMode = ({ path, stored }: IndexedPath) => {
    const isExecutable = Boolean((tryLstat(toFsPath(checkout.root, path))?.mode ?? 0) & 0o100);
    return !trustsModes(checkout.conversion) || isExecutable === (stored?.mode === "100755");
  };
  const unchanged = await findUnchangedFiles(checkout, files.filter(isSameMode));
  return files.filter(({ path }) => !unchanged.has(path));
}

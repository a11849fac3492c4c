import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "../../base/paths.ts";
import { GitError } from "./git.ts";
import {
  isPlainMode,
  type Repository,
  reverseChange,
  SUBMODULE_MODE,
  type TreeChange,
  type TreeEntry,
} from "./repository.ts";

export interface TreePair {
  from: string;
  to: string;
}

type MergeResult = { tree: string } | { conflicts: string[] };

/** Conflict markers show these, and the lines that both sides started from. */
const SIDE_LABELS = ["current", "base", "goal"];

/** Whether a file still has a marker that `mergeWithMarkers` wrote. */
export const hasConflictMarkers = (text: string) => /^(<{7} current|\|{7} base|>{7} goal)\r?$/m.test(text);

const isSame = (a: TreeEntry | null, b: TreeEntry | null) => a?.hash === b?.hash && a?.mode === b?.mode;
const isPlainFile = (entry: TreeEntry | null): entry is TreeEntry => isPlainMode(entry?.mode);

/** Applies the change between two trees to a third tree. Files that both sides changed are merged line by line. */
export async function mergeOnto(repository: Repository, change: TreePair, onto: string): Promise<MergeResult> {
  const { tree, conflicts } = await mergeCleanFiles(repository, change, onto, { refusesSubmodules: true });
  return conflicts.length ? { conflicts: conflicts.map(({ path }) => path) } : { tree };
}

/**
 * Like `mergeOnto`, but always gives a tree. A text file that conflicts holds both sides between markers. Of a file that
 * one side deleted, the other side's version is kept. Any other conflicting file stays as it is in `onto`.
 * `lost` names the files in which the tree does not show the change's side.
 */
export async function mergeWithMarkers(repository: Repository, change: TreePair, onto: string) {
  const { tree, conflicts } = await mergeCleanFiles(repository, change, onto);
  if (!conflicts.length) return { tree, conflicts: [], lost: [] };

  const entries = await repository.entries(tree);
  const empty = await repository.store("");
  const marked: TreeChange[] = [];
  for (const { path, before, after } of conflicts) {
    // This also finds a folder of the file's name, and a file that has the name of one of its folders.
    const current = entries.find((entry) => isWithin(entry.path, path) || isWithin(path, entry.path));
    if (!after || (current && current.path !== path)) continue;

    const base = before ?? { ...after, hash: empty };
    const result = current ? await mergeFile(repository, current, base, after, { withMarkers: true }) : after;
    if (result) marked.push({ path, before: current ?? null, after: result });
  }
  const paths = conflicts.map(({ path }) => path);
  const lost = paths.filter((path) => !marked.some((each) => each.path === path));
  return { tree: await repository.applyChanges(tree, marked), conflicts: paths, lost };
}

/** Merges the files that do not conflict, and leaves the others as they are in `onto`. */
export async function mergeCleanFiles(
  repository: Repository,
  change: TreePair,
  onto: string,
  { refusesSubmodules = false } = {},
): Promise<{ tree: string; conflicts: TreeChange[] }> {
  const trees = await repository.git(["rev-parse", ...[change.from, onto, change.to].map((name) => `${name}^{tree}`)]);
  const [from, ontoTree, to = ""] = trees.split("\n");
  if (from === ontoTree) return { tree: to, conflicts: [] };

  const present = new Map((await repository.entries(onto)).map((entry) => [entry.path, entry]));
  const changes = await repository.changes(change.from, change.to);
  const merged = new Map<string, TreeChange>();
  let conflicts: TreeChange[] = [];

  for (const { path, before, after } of changes) {
    const current = present.get(path) ?? null;
    if (isSame(current, after)) continue;

    const result = isSame(current, before) ? after : await mergeFile(repository, current, before, after);
    if (result === undefined || (refusesSubmodules && (current ?? after)?.mode === SUBMODULE_MODE))
      conflicts.push({ path, before, after });
    else merged.set(path, { path, before: current, after: result });
  }

  // If the change renames a file that `onto` has edited, merge those edits into the renamed file.
  const renames = conflicts.some(({ after }) => !after) ? await repository.renames(change.from, change.to) : undefined;
  for (const { path, before } of renames ? conflicts : []) {
    const [current, moved] = [present.get(path) ?? null, merged.get(renames?.get(path) ?? "")];
    const result = moved && !moved.before && (await mergeFile(repository, current, before, moved.after));
    if (!result) continue;

    merged.set(path, { path, before: current, after: null });
    merged.set(moved.path, { ...moved, after: { ...result, path: moved.path } });
    conflicts = conflicts.filter((conflict) => conflict.path !== path);
  }

  // If a file and a folder get the same name, git silently drops one of them. That counts as a conflict.
  const tree = await repository.applyChanges(onto, [...merged.values()]);
  const dropped = (await repository.changes(onto, tree)).filter(({ path }) => !merged.has(path));
  if (!dropped.length) return { tree, conflicts };
  return {
    tree: await repository.applyChanges(tree, dropped.map(reverseChange)),
    conflicts: [...conflicts, ...dropped],
  };
}

async function mergeFile(
  repository: Repository,
  current: TreeEntry | null,
  before: TreeEntry | null,
  after: TreeEntry | null,
  { withMarkers = false } = {},
): Promise<TreeEntry | undefined> {
  if (!isPlainFile(current) || !isPlainFile(before) || !isPlainFile(after)) return undefined;

  const folder = mkdtempSync(join(repository.folder, "merge-"));
  try {
    const files = (await repository.read([current, before, after])).map((content, index) => {
      writeFileSync(join(folder, String(index)), content);
      return join(folder, String(index));
    });
    const style = withMarkers ? ["--diff3", ...SIDE_LABELS.flatMap((label) => ["-L", label])] : [];
    // Git fails on a conflict, and prints the file with its markers. For a binary file it prints nothing.
    const content = await repository.git
      .bytes(["merge-file", "--stdout", ...style, ...files])
      .catch((error: unknown) => {
        if (!(error instanceof GitError)) throw error;
        return withMarkers && error.output.length ? error.output : undefined;
      });
    const mode = after.mode === before.mode ? current.mode : after.mode;
    return content && { ...current, hash: await repository.store(content), mode };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

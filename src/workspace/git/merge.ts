import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GitError } from "./git.ts";
import { isPlainMode, type Repository, SUBMODULE_MODE, type TreeChange, type TreeEntry } from "./repository.ts";

type MergeResult = { tree: string } | { conflicts: string[] };

const isSame = (a: TreeEntry | null, b: TreeEntry | null) => a?.hash === b?.hash && a?.mode === b?.mode;
const isPlainFile = (entry: TreeEntry | null): entry is TreeEntry => isPlainMode(entry?.mode);

/** Applies the change between two trees to a third tree. Files that both sides changed are merged line by line. */
export async function mergeOnto(
  repository: Repository,
  change: { from: string; to: string },
  onto: string,
): Promise<MergeResult> {
  const trees = await repository.git(["rev-parse", ...[change.from, onto, change.to].map((name) => `${name}^{tree}`)]);
  const [from, ontoTree, to = ""] = trees.split("\n");
  if (from === ontoTree) return { tree: to };

  const present = new Map((await repository.entries(onto)).map((entry) => [entry.path, entry]));
  const changes = await repository.changes(change.from, change.to);
  const merged = new Map<string, TreeChange>();
  let conflicts: TreeChange[] = [];

  for (const { path, before, after } of changes) {
    const current = present.get(path) ?? null;
    if (isSame(current, after)) continue;

    const result = isSame(current, before) ? after : await mergeFile(repository, current, before, after);
    if (result === undefined || (current ?? after)?.mode === SUBMODULE_MODE) conflicts.push({ path, before, after });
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
  if (conflicts.length) return { conflicts: conflicts.map(({ path }) => path) };

  // If a file and a folder get the same name, git silently drops one of them. That counts as a conflict.
  const tree = await repository.applyChanges(onto, [...merged.values()]);
  const dropped = (await repository.changes(onto, tree)).map(({ path }) => path).filter((path) => !merged.has(path));
  return dropped.length ? { conflicts: dropped } : { tree };
}

async function mergeFile(
  repository: Repository,
  current: TreeEntry | null,
  before: TreeEntry | null,
  after: TreeEntry | null,
): Promise<TreeEntry | undefined> {
  if (!isPlainFile(current) || !isPlainFile(before) || !isPlainFile(after)) return undefined;

  const folder = mkdtempSync(join(repository.folder, "merge-"));
  try {
    const files = (await repository.read([current, before, after])).map((content, index) => {
      writeFileSync(join(folder, String(index)), content);
      return join(folder, String(index));
    });
    const hash = await repository.store(await repository.git.bytes(["merge-file", "--stdout", ...files]));
    return { ...current, hash, mode: after.mode === before.mode ? current.mode : after.mode };
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

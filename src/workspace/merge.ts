import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GitError } from "./git.ts";
import { type Change, type Entry, isPlainMode, type Repository, SUBMODULE_MODE } from "./repository.ts";

export type Merge = { tree: string } | { conflicts: string[] };

const isSame = (a: Entry | null, b: Entry | null) => a?.hash === b?.hash && a?.mode === b?.mode;
const isPlainFile = (entry: Entry | null): entry is Entry => isPlainMode(entry?.mode);

/** Carries the change from one tree to another over to a third, line by line where both touched a file. */
export async function mergeOnto(
  repository: Repository,
  change: { from: string; to: string },
  onto: string,
): Promise<Merge> {
  const trees = await repository.git(["rev-parse", ...[change.from, onto, change.to].map((name) => `${name}^{tree}`)]);
  const [from, target, to = ""] = trees.split("\n");
  if (from === target) return { tree: to };

  const present = new Map((await repository.entries(onto)).map((entry) => [entry.path, entry]));
  const changes = await repository.changes(change.from, change.to);
  const merged = new Map<string, Change>();
  let conflicts: Change[] = [];

  for (const { path, before, after } of changes) {
    const now = present.get(path) ?? null;
    if (isSame(now, after)) continue;

    const result = isSame(now, before) ? after : await mergeFile(repository, now, before, after);
    if (result === undefined || (now ?? after)?.mode === SUBMODULE_MODE) conflicts.push({ path, before, after });
    else merged.set(path, { path, before: now, after: result });
  }

  // Edits to a file that the change moves go with it.
  const renames = conflicts.some(({ after }) => !after) ? await repository.renames(change.from, change.to) : undefined;
  for (const { path, before } of renames ? conflicts : []) {
    const [now, moved] = [present.get(path) ?? null, merged.get(renames?.get(path) ?? "")];
    const result = moved && !moved.before && (await mergeFile(repository, now, before, moved.after));
    if (!result) continue;

    merged.set(path, { path, before: now, after: null });
    merged.set(moved.path, { ...moved, after: { ...result, path: moved.path } });
    conflicts = conflicts.filter((conflict) => conflict.path !== path);
  }
  if (conflicts.length) return { conflicts: conflicts.map(({ path }) => path) };

  // Where a file meets a folder of the same name, git drops one of them without a word.
  const tree = await repository.patch(onto, [...merged.values()]);
  const dropped = (await repository.changes(onto, tree)).map(({ path }) => path).filter((path) => !merged.has(path));
  return dropped.length ? { conflicts: dropped } : { tree };
}

async function mergeFile(
  repository: Repository,
  now: Entry | null,
  before: Entry | null,
  after: Entry | null,
): Promise<Entry | undefined> {
  if (!isPlainFile(now) || !isPlainFile(before) || !isPlainFile(after)) return undefined;

  const folder = mkdtempSync(join(repository.folder, "merge-"));
  try {
    const files = (await repository.read([now, before, after])).map((content, index) => {
      writeFileSync(join(folder, String(index)), content);
      return join(folder, String(index));
    });
    const hash = await repository.store(await repository.git.bytes(["merge-file", "--stdout", ...files]));
    return { ...now, hash, mode: after.mode === before.mode ? now.mode : after.mode };
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

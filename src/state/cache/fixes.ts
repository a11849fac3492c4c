import type { TreeEntry as File, TreeChange } from "../../workspace/git/repository.ts";
import type { Store } from "../store/store.ts";
import { type CacheEntry, findCacheEntries } from "./entries.ts";

/** A change that an aimed check proved. */
export interface CachedFix {
  /** Null if the goal said no more than that its checks should pass. */
  text: string | null;
  /** The result, which keeps the changed files in the project's private repository. */
  tree: string;
  changes: TreeChange[];
  /** What must be as it was: the files that it touched or was made from, each with its version. */
  restsOn: Record<string, string | null>;
  /** The whole start, where there is no telling which files it was made from. */
  start?: string;
  /** A reviewer approved it, or no model wrote it. Any other fix is reviewed when it is replayed. */
  needsNoReview?: boolean;
  /** What that reviewer was not shown, which the receipt of a replay has to say too. */
  omissions?: string[];
}

export const getFileVersion = (file: File | null | undefined) => (file ? `${file.mode} ${file.hash}` : null);

/** No worker reads the text before a replay, so a rewording is not enough. */
const normalizeText = (text: string | null) => text?.replace(/\s+/g, " ").replace(/[.!。 ]+$/, "");

export function findCachedFix(
  store: Store,
  goal: { situation: string; text: string | null; start: string; files: Map<string, File> },
  lifetimeMs: number,
): CacheEntry<CachedFix> | undefined {
  return findCacheEntries<CachedFix>(store, lifetimeMs, "situation = ?", goal.situation).find(
    ({ value: { text, restsOn, start = goal.start } }) =>
      start === goal.start &&
      Object.entries(restsOn).every(([path, version]) => getFileVersion(goal.files.get(path)) === version) &&
      normalizeText(text) === normalizeText(goal.text),
  );
}

export const listCachedFixTrees = (store: Store, project: string) =>
  store
    .sql<{ tree: string }>("SELECT value ->> 'tree' AS tree FROM cache_entries WHERE layer = 'learned' AND project = ?")
    .all(project)
    .map(({ tree }) => tree);

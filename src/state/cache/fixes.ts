import type { TreeEntry as File, TreeChange } from "../../workspace/git/repository.ts";
import type { Store } from "../store/store.ts";
import { type CacheEntry, findCacheEntries } from "./entries.ts";

/** A change that made a goal's target check pass, stored so that it can be replayed. */
export interface CachedFix {
  /** The goal's text. Null if the goal only asked for its checks to pass. */
  text: string | null;
  /** The hash of the resulting tree. It keeps the changed files alive in the project's private repository. */
  tree: string;
  changes: TreeChange[];
  /** The files that the fix changed or was based on, with their versions. A replay requires the same versions. */
  restsOn: Record<string, string | null>;
  /** The starting tree. It is set, and must match, when it is unknown which files the fix was based on. */
  start?: string;
  /** A reviewer approved it, or no model wrote it. Any other fix is reviewed when it is replayed. */
  needsNoReview?: boolean;
  /** The parts of the change that the reviewer was not shown. The receipt of a replay lists them too. */
  omissions?: string[];
}

export const getFileVersion = (file: File | null | undefined) => (file ? `${file.mode} ${file.hash}` : null);

/** No model reads the goal before a replay, so the texts must be equal apart from spacing and final punctuation. */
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

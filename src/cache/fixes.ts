import type { Store } from "../store/store.ts";
import type { Change, Entry as File } from "../workspace/repository.ts";
import { type Entry, findEntries } from "./entries.ts";

/** A change that an aimed check proved. */
export interface Fix {
  /** Null if the goal said no more than that its checks should pass. */
  text: string | null;
  /** The result, which keeps the changed files in the project's private repository. */
  tree: string;
  changes: Change[];
  /** What must be as it was: the files that it touched or was made from, each with its version. */
  restsOn: Record<string, string | null>;
  /** The whole start, where there is no telling which files it was made from. */
  start?: string;
  /** A reviewer approved it, or no model wrote it. Any other fix is reviewed when it is replayed. */
  needsNoReview?: boolean;
  /** What that reviewer was not shown, which the receipt of a replay has to say too. */
  omissions?: string[];
}

export const versionOf = (file: File | null | undefined) => (file ? `${file.mode} ${file.hash}` : null);

/** No worker reads the text before a replay, so a rewording is not enough. */
const tidy = (text: string | null) => text?.replace(/\s+/g, " ").replace(/[.!。 ]+$/, "");

export function findFix(
  store: Store,
  goal: { situation: string; text: string | null; start: string; files: Map<string, File> },
  lifetimeMs: number,
): Entry<Fix> | undefined {
  return findEntries<Fix>(store, lifetimeMs, "situation = ?", goal.situation).find(
    ({ value: { text, restsOn, start = goal.start } }) =>
      start === goal.start &&
      Object.entries(restsOn).every(([path, version]) => versionOf(goal.files.get(path)) === version) &&
      tidy(text) === tidy(goal.text),
  );
}

export const treesOfFixes = (store: Store, project: string) =>
  store
    .sql<{ tree: string }>("SELECT value ->> 'tree' AS tree FROM cache_entries WHERE layer = 'learned' AND project = ?")
    .all(project)
    .map(({ tree }) => tree);

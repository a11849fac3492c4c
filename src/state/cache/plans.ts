import { digest } from "../../base/digest.ts";
import type { Store } from "../store/store.ts";
import { extractTerms, termOverlap } from "../store/terms.ts";
import { type CacheEntry, findCacheEntries } from "./entries.ts";
import { isSameGoal } from "./same-goal.ts";

export interface CachedPlan<Subtask> {
  text: string;
  /** A digest of the target checks, their findings, and the permission rules that applied. */
  situation: string;
  /** The files that the plan names. */
  paths: string[];
  subtasks: Subtask[];
}

const MAX_QUERY_TERMS = 64;
/** The share of terms that two goals must have in common for one's plan to be shown as a hint for the other. */
const MIN_HINT_OVERLAP = 0.3;

export function indexPlan(store: Store, project: string, { id, value }: CacheEntry<CachedPlan<unknown>>): void {
  store
    .sql("INSERT INTO cache_plans (rowid, project, terms) VALUES (?, ?, ?)")
    .run(id, digest(project), extractTerms(value.text).join(" "));
}

/** Finds a plan to reuse (`isSame`), or else the plan of the most similar goal, which is only a hint to the planner. */
export function findCachedPlan<Subtask>(
  store: Store,
  goal: { project: string; text: string; situation: string; paths: string[] },
  lifetimeMs: number,
): { entry: CacheEntry<CachedPlan<Subtask>>; isSame: boolean } | undefined {
  const terms = extractTerms(goal.text);
  const wanted = [...new Set(terms)].slice(0, MAX_QUERY_TERMS).map((term) => `"${term}"`);
  if (!wanted.length) return undefined;

  const candidates = findCacheEntries<CachedPlan<Subtask>>(
    store,
    lifetimeMs,
    "id IN (SELECT rowid FROM cache_plans(?) ORDER BY rank, rowid DESC LIMIT 20)",
    `project: "${digest(goal.project)}" AND terms: (${wanted.join(" OR ")})`,
  );
  const present = new Set(goal.paths);
  const same = candidates.find(
    ({ value }) =>
      value.situation === goal.situation &&
      value.paths.every((path) => present.has(path)) &&
      isSameGoal(value.text, goal.text),
  );
  if (same) return { entry: same, isSame: true };

  const [nearest] = candidates
    .map((entry) => ({ entry, share: termOverlap(terms, extractTerms(entry.value.text)) }))
    .sort((a, b) => b.share - a.share);
  return nearest && nearest.share >= MIN_HINT_OVERLAP ? { entry: nearest.entry, isSame: false } : undefined;
}

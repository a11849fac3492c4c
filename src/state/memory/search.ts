import type { Store } from "../store/store.ts";
import { extractTerms } from "../store/terms.ts";
import { type Learning, selectLearnings } from "./learning.ts";

const MAX_TERMS = 32;

/**
 * Searches a project's own and shared learnings in any state, or all learnings if `project` is null. Those that contain
 * every word of the query, whole or as a part of a word, come first, then those with the most of its terms.
 */
export function searchLearnings(store: Store, project: string | null, query: string, limit: number): Learning[] {
  const terms = [...new Set(extractTerms(query))].slice(0, MAX_TERMS).map((term) => ` ${term} `);
  const source = `(
      SELECT *,
        has_words(text || ' ' || tags || ' ' || triggers, :query) AS is_whole,
        (SELECT count(*) FROM json_each(:terms) WHERE instr(' ' || terms || ' ', value)) AS shared
      FROM learnings WHERE :project IS NULL OR project IS NULL OR project = :project)
    WHERE is_whole OR shared
    ORDER BY is_whole DESC, shared DESC, pinned DESC, id DESC LIMIT :limit`;
  return selectLearnings(store, source, { project, query, limit, terms: JSON.stringify(terms) });
}

/** The learnings that apply only to this project, oldest first. */
export const listProjectLearnings = (store: Store, project: string) =>
  selectLearnings(store, "learnings WHERE project = ? ORDER BY id", project);

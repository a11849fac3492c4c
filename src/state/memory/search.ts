import type { Store } from "../store/store.ts";
import { extractTerms } from "../store/terms.ts";
import { LEARNING_COLUMNS, type Learning, type LearningRow, toLearning } from "./learning.ts";

const MOST_TERMS = 32;

/**
 * The learnings of a project and the shared ones, or of every project, in any state. With a query, those that hold
 * it whole come first, then those that hold most of its terms.
 */
export function searchLearnings(store: Store, project: string | null, query: string, limit: number): Learning[] {
  const terms = [...new Set(extractTerms(query))].slice(0, MOST_TERMS).map((term) => ` ${term} `);
  return store
    .sql<LearningRow>(
      `SELECT ${LEARNING_COLUMNS} FROM (
         SELECT *,
           instr(lower(text || ' ' || tags || ' ' || triggers), lower(:query)) > 0 AS is_whole,
           (SELECT count(*) FROM json_each(:terms) WHERE instr(' ' || terms || ' ', value)) AS shared
         FROM learnings WHERE :project IS NULL OR project IS NULL OR project = :project)
       WHERE is_whole OR shared
       ORDER BY is_whole DESC, shared DESC, pinned DESC, id DESC LIMIT :limit`,
    )
    .all({ project, query, limit, terms: JSON.stringify(terms) })
    .map(toLearning);
}

/** Those that reach this project alone, oldest first. */
export const listProjectLearnings = (store: Store, project: string) =>
  store
    .sql<LearningRow>(`SELECT ${LEARNING_COLUMNS} FROM learnings WHERE project = ? ORDER BY id`)
    .all(project)
    .map(toLearning);

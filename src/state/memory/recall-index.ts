// Two tables find the learnings that may matter to a goal. `learning_terms` is an FTS5 index of their words, and
// `learning_cues` lists their triggers and tags. Every look-up reads a bounded number of rows. One plain BM25 query
// would be simpler, but it scores every row that has a common word, which takes over 100 ms among 100,000 learnings.
import { digest } from "../../base/digest.ts";
import type { Store } from "../store/store.ts";
import { fingerprintText } from "./fingerprint.ts";
import { isRecallable, type Learning } from "./learning.ts";
import { listTriggers, toTagCue, toTriggerCue } from "./triggers.ts";

/** A term that occurs in more learnings than this is left out of BM25, which would give it little weight anyway. */
const MAX_TERM_FREQUENCY = 100;
const MAX_RANKED_ROWS = 250;
const MAX_CANDIDATES = 20;
const MAX_COMMON_TERMS = 4;

export interface TermMatches {
  ids: number[];
  /** The BM25 rank by learning id. Lower is better. */
  ranks: Map<number, number>;
  /** How many learnings contain each term. Counting stops just past `MAX_TERM_FREQUENCY`. */
  frequencies: Map<string, number>;
}

/**
 * An audience is the project and team that a learning applies to, where null means all. Index entries are prefixed with
 * it, so that a look-up never reads those of other projects.
 */
export const toAudience = (project: string | null, team: string | null) => digest(JSON.stringify([project, team]), 12);

/** Call this after every change to a learning. */
export function indexLearning(store: Store, learning: Learning): void {
  const { id, text, tags, project, team } = learning;
  const audience = isRecallable(learning) ? toAudience(project, team) : "";
  const { marks, terms } = fingerprintText(text);

  store
    .sql("UPDATE learnings SET audience = ?, marks = ?, terms = ? WHERE id = ?")
    .run(audience, marks, terms.join(" "), id);
  store.sql("DELETE FROM learning_terms WHERE rowid = ?").run(id);
  store.sql("DELETE FROM learning_cues WHERE learning_id = ?").run(id);
  // A pinned learning is always recalled, so it need not be searched for.
  if (!audience || learning.pinned) return;

  const prefixed = terms.map((term) => audience + term);
  store.sql("INSERT INTO learning_terms (rowid, terms) VALUES (?, ?)").run(id, prefixed.join(" "));
  for (const cue of [...listTriggers(learning).map(toTriggerCue), ...tags.map(toTagCue)])
    store.sql("INSERT OR IGNORE INTO learning_cues VALUES (?, ?, ?)").run(audience, cue, id);
}

export function removeLearning(store: Store, id: number): void {
  store.sql("DELETE FROM learning_terms WHERE rowid = ?").run(id);
  store.sql("DELETE FROM learnings WHERE id = ?").run(id);
}

/** The best matches for the rare terms, and the newest learnings that contain two of the common terms. */
export function findByTerms(store: Store, audiences: string[], terms: string[]): TermMatches {
  const anyOf = (some: string[]) =>
    `(${some.flatMap((term) => audiences.map((audience) => `"${audience}${term}"`)).join(" OR ")})`;

  const count = store
    .sql<number>(
      `SELECT count(*) FROM (SELECT 1 FROM learning_terms(?) ORDER BY rowid LIMIT ${MAX_TERM_FREQUENCY + 1})`,
    )
    .pluck();
  const frequencies = new Map(terms.map((term) => [term, count.get(anyOf([term])) ?? 0]));
  const { rare, common } = splitByFrequency(frequencies);

  const rank = store.sql<[number, number]>(
    "SELECT rowid, bm25(learning_terms) FROM learning_terms(?) ORDER BY 2, 1 DESC",
  );
  const ranks = new Map(rare.length ? rank.raw().all(anyOf(rare)) : []);

  // One common term is not enough to make a learning relevant.
  const newest = store.sql<number>("SELECT rowid FROM learning_terms(?) ORDER BY rowid DESC LIMIT 10").pluck();
  const [first, ...others] = common.slice(0, MAX_COMMON_TERMS);
  const withTwoCommon = first && others.length ? newest.all(`${anyOf([first])} AND ${anyOf(others)}`) : [];

  return { ids: [...[...ranks.keys()].slice(0, MAX_CANDIDATES), ...withTwoCommon], ranks, frequencies };
}

/** The rare terms are as many of the least frequent ones as BM25 can rank quickly. */
function splitByFrequency(frequencies: Map<string, number>): { rare: string[]; common: string[] } {
  const rare: string[] = [];
  const common: string[] = [];
  let rows = 0;
  for (const [term, frequency] of [...frequencies].sort((a, b) => a[1] - b[1])) {
    rows += frequency;
    if (frequency > MAX_TERM_FREQUENCY || rows > MAX_RANKED_ROWS) common.push(term);
    else if (frequency > 0) rare.push(term);
  }
  return { rare, common };
}

/** The learnings that have one of these cues. When there are too many, rare cues and new learnings come first. */
export function findByCues(store: Store, audience: string, cues: string[]): number[] {
  return store
    .sql<string>(
      `SELECT (SELECT json_group_array(learning_id) FROM (
         SELECT learning_id FROM learning_cues WHERE audience = :audience AND cue = value
         ORDER BY learning_id DESC LIMIT ${MAX_CANDIDATES}))
       FROM json_each(:cues) WHERE EXISTS (SELECT 1 FROM learning_cues WHERE audience = :audience AND cue = value)`,
    )
    .pluck()
    .all({ audience, cues: JSON.stringify(cues) })
    .map((ids): number[] => JSON.parse(ids))
    .sort((a, b) => a.length - b.length)
    .flat()
    .slice(0, 2 * MAX_CANDIDATES);
}

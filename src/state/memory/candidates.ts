// Each look-up here reads a bounded number of rows, which is what keeps recall quick in a store of any size.
import type { Store } from "../store/store.ts";

/** A term that more learnings hold is not ranked by: BM25 reads every holder, and gives such a term little weight. */
const MOST_HOLDERS = 100;
const MOST_RANKED = 250;
const MOST_CANDIDATES = 20;
const MOST_PAIRED = 4;

export interface TextMatches {
  ids: number[];
  /** FTS5's rank, where lower is better. */
  ranks: Map<number, number>;
  /** How many learnings hold each term, counted no further than is needed. */
  holders: Map<string, number>;
}

export function matchText(store: Store, audiences: string[], terms: string[]): TextMatches {
  const anyOf = (some: string[]) =>
    `(${some.flatMap((term) => audiences.map((audience) => `"${audience}${term}"`)).join(" OR ")})`;
  const count = store
    .sql<number>(`SELECT count(*) FROM (SELECT 1 FROM learning_terms(?) ORDER BY rowid LIMIT ${MOST_HOLDERS + 1})`)
    .pluck();

  const counted = terms.map((term) => [term, count.get(anyOf([term])) ?? 0] as const);
  const rare: string[] = [];
  const common: string[] = [];
  let rows = 0;
  for (const [term, held] of counted.filter(([, held]) => held > 0).sort((a, b) => a[1] - b[1])) {
    rows += held;
    (held <= MOST_HOLDERS && rows <= MOST_RANKED ? rare : common).push(term);
  }

  const ranking = store.sql<[number, number]>("SELECT rowid, bm25(learning_terms) FROM learning_terms(?)").raw();
  const ranked = rare.length ? ranking.all(anyOf(rare)).sort((a, b) => a[1] - b[1] || b[0] - a[0]) : [];

  // One common term is not enough for relevance, so only the holders of two are fetched.
  const newest = store.sql<number>("SELECT rowid FROM learning_terms(?) ORDER BY rowid DESC LIMIT 10").pluck();
  const [first, ...others] = common.slice(0, MOST_PAIRED);
  const paired = first && others.length ? newest.all(`${anyOf([first])} AND ${anyOf(others)}`) : [];

  const best = ranked.slice(0, MOST_CANDIDATES).map(([id]) => id);
  return { ids: [...best, ...paired], ranks: new Map(ranked), holders: new Map(counted) };
}

/** The learnings that are filed under these cues. When there are too many, the rarest cues and the newest learnings. */
export function matchCues(store: Store, audience: string, cues: string[]): number[] {
  const lists = store
    .sql<string>(
      `SELECT (SELECT json_group_array(learning_id) FROM (
         SELECT learning_id FROM learning_cues WHERE audience = :audience AND cue = value
         ORDER BY learning_id DESC LIMIT ${MOST_CANDIDATES}))
       FROM json_each(:cues) WHERE EXISTS (SELECT 1 FROM learning_cues WHERE audience = :audience AND cue = value)`,
    )
    .pluck()
    .all({ audience, cues: JSON.stringify(cues) })
    .map((list): number[] => JSON.parse(list));

  return lists
    .sort((a, b) => a.length - b.length)
    .flat()
    .slice(0, 2 * MOST_CANDIDATES);
}

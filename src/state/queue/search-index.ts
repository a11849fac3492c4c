import { basename } from "node:path";
import type { Store } from "../store/store.ts";

const BATCH_SIZE = 2000;
const MAX_QUERY_WORDS = 16;

/** Scripts without spaces between words are indexed one character at a time. */
const separateCharacters = (text: string) =>
  text.replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu, " $& ");

const listUnindexedGoals = (store: Store, limit: number) =>
  store
    .sql<{ id: number; project: string; text: string }>(
      `SELECT id, project, text FROM goals
       WHERE id > coalesce((SELECT rowid FROM goal_words ORDER BY rowid DESC LIMIT 1), 0) ORDER BY id LIMIT ?`,
    )
    .all(limit);

/** Adds new goals to the search index. This runs before a search, so that queuing a goal stays quick. */
export function updateSearchIndex(store: Store): void {
  const insert = store.sql("INSERT INTO goal_words (rowid, words) VALUES (?, ?)");

  while (listUnindexedGoals(store, 1).length) {
    store.write(() => {
      for (const { id, project, text } of listUnindexedGoals(store, BATCH_SIZE))
        insert.run(BigInt(id), separateCharacters(`${text} ${basename(project)}`));
    });
  }
}

/** An FTS5 query for words that start with those given. Each is quoted, so that none is read as query syntax. */
export function toSearchQuery(query: string): string {
  const words = query.split(/[\s"\p{Cc}]+/u).filter((word) => /[\p{L}\p{N}]/u.test(word));
  const phrases = words.slice(0, MAX_QUERY_WORDS).map((word) => `"${separateCharacters(word)}"*`);
  return phrases.join(" ") || '""';
}

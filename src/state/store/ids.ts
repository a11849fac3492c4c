// An id is never given out twice, even after a restore: goal ids name branches and appear in commits.
import { existsSync, readFileSync } from "node:fs";
import { markerFile, readStore, type Store, storeFile } from "./store.ts";

/** The highest id that has been used, by table. */
export type LastIds = Map<string, number>;

// `goals` has no AUTOINCREMENT, which would slow down every submission. It is in `sqlite_sequence` only after a
// restore.
const LAST_IDS = `SELECT name, max(seq) AS id FROM (
  SELECT name, seq FROM sqlite_sequence UNION ALL SELECT 'goals', coalesce(max(id), 0) FROM goals) GROUP BY name`;

type Row = { name: string; id: number };

export const NEXT_GOAL_ID = `1 + max(
  coalesce((SELECT max(id) FROM goals), 0), coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'goals'), 0))`;

/** The last ids that a state folder records. The last goal id can be read even if the database is damaged. */
export function readLastIds(state: string): LastIds {
  const ids: LastIds = new Map();
  try {
    const rows = readStore(storeFile(state), (database) => database.prepare<[], Row>(LAST_IDS).all());
    for (const { name, id } of rows) ids.set(name, id);
  } catch {
    // A damaged or missing database is the usual reason for a restore.
  }
  const noted = existsSync(markerFile(state)) ? Number(readFileSync(markerFile(state), "utf8")) : 0;
  return ids.set("goals", Math.max(ids.get("goals") ?? 0, noted || 0));
}

/** Makes each table's next id higher than the used ones. */
export function skipIds(store: Store, used: LastIds): void {
  store.write(() => {
    for (const [name, id] of used) {
      const raised = store.sql("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?").run(BigInt(id), name);
      if (!raised.changes) store.sql("INSERT INTO sqlite_sequence (name, seq) VALUES (?, ?)").run(name, BigInt(id));
    }
  });
}

import type { Store } from "../store/store.ts";
import { forgetEvents } from "../trace/log.ts";
import type { Goal } from "./goal.ts";
import { COLUMNS, type Row, toGoal } from "./read.ts";

/** Goals that ended before this time and still have their log. */
export function endedBefore(store: Store, time: number): Goal[] {
  return store
    .sql<Row>(
      `SELECT ${COLUMNS} FROM goals WHERE finished_at < ? AND NOT pruned
         AND NOT EXISTS (SELECT 1 FROM goals AS child WHERE child.after_id = goals.id AND child.finished_at IS NULL)`,
    )
    .all(time)
    .map(toGoal);
}

/** Drops a goal's log, checkpoints and change. Its outcome, receipt and spending stay, for the trends. */
export function prune(store: Store, { id, lease }: Goal): boolean {
  return store.write(() => {
    const sql = "UPDATE goals SET pruned = 1, result = json_set(result, '$.commit', NULL) WHERE id = ? AND lease = ?";
    if (!store.sql(sql).run(id, lease).changes) return false;

    store.sql("DELETE FROM checkpoints WHERE goal_id = ?").run(id);
    forgetEvents(store, id);
    return true;
  });
}

/** Every commit and tree that a project's remaining goals name. */
export function objectsInUse(store: Store, project: string): string[] {
  return store
    .sql<{ hash: string }>(
      `WITH kept AS (SELECT id, spec, result, review FROM goals WHERE project = ? AND NOT pruned),
         documents (json) AS (
           SELECT json_array(spec -> '$.snapshot.commit', result -> '$.commit', json(review)) FROM kept
           UNION ALL SELECT value FROM checkpoints WHERE goal_id IN (SELECT id FROM kept))
       SELECT DISTINCT atom AS hash FROM documents, json_tree(documents.json)
       WHERE type = 'text' AND length(atom) IN (40, 64) AND atom NOT GLOB '*[^0-9a-f]*'`,
    )
    .all(project)
    .map(({ hash }) => hash);
}

/** Each project that has had a goal, as its latest goal knew it. */
export function latestOfEachProject(store: Store): Goal[] {
  return store
    .sql<Row>(`SELECT ${COLUMNS} FROM goals WHERE id IN (SELECT max(id) FROM goals GROUP BY project)`)
    .all()
    .map(toGoal);
}

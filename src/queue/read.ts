import type { Store } from "../store/store.ts";
import type { Goal, Status } from "./goal.ts";

export const COLUMNS = `id, project, text, priority, status, reason, message, lease, elapsed_ms AS elapsedMs,
  created_at AS createdAt, started_at AS startedAt, finished_at AS finishedAt, result, review, spec`;

export type Row = Omit<Goal, "result" | "review" | "spec"> & {
  result: string | null;
  review: string | null;
  spec: string;
};

export const toGoal = (row: Row): Goal => ({
  ...row,
  result: JSON.parse(row.result ?? "null"),
  review: JSON.parse(row.review ?? "null"),
  spec: JSON.parse(row.spec),
});

export function findGoal(store: Store, id: number): Goal | undefined {
  const row = store.sql<Row>(`SELECT ${COLUMNS} FROM goals WHERE id = ?`).get(id);
  return row && toGoal(row);
}

export function listGoals(store: Store, filter: { limit: number; status?: Status; project?: string }): Goal[] {
  const { limit, status = null, project = null } = filter;
  return store
    .sql<Row>(
      `SELECT ${COLUMNS} FROM goals
       WHERE (:status IS NULL OR status = :status) AND (:project IS NULL OR project = :project)
       ORDER BY id DESC LIMIT :limit`,
    )
    .all({ limit, status, project })
    .map(toGoal);
}

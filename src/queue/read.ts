import type { Store } from "../store/store.ts";
import { type Goal, isActive, type Status } from "./goal.ts";

export const COLUMNS = `id, project, text, priority, key, after_id AS afterId, schedule_id AS scheduleId,
  resume_at AS resumeAt, pruned, status, reason, message, lease, elapsed_ms AS elapsedMs,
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

export function goalsOfSchedule(store: Store, scheduleId: number, limit: number): Goal[] {
  return store
    .sql<Row>(`SELECT ${COLUMNS} FROM goals WHERE schedule_id = ? ORDER BY id DESC LIMIT ?`)
    .all(scheduleId, limit)
    .map(toGoal);
}

const ENDED = "status IN ('blocked', 'failed', 'done') AND review IS NULL AND NOT pruned";

/** Goals with this status that nobody has dealt with: those in the queue in its order, the others newest first. */
export function openGoals(store: Store, status: Status, limit: number): { goals: Goal[]; total: number } {
  const [where, order] = isActive({ status })
    ? [`status = '${status}'`, "reason IS NOT NULL, priority DESC, id"]
    : [`${ENDED} AND status = '${status}' AND reason IS NOT 'already_met'`, "id DESC"];

  const goals = store
    .sql<Row>(`SELECT ${COLUMNS} FROM goals WHERE ${where} ORDER BY ${order} LIMIT ?`)
    .all(limit)
    .map(toGoal);
  const count = () =>
    store.sql<{ total: number }>(`SELECT count(*) AS total FROM goals WHERE ${where}`).get()?.total ?? 0;
  return { goals, total: goals.length < limit ? goals.length : count() };
}

export function notesOf(store: Store, id: number): string[] {
  return JSON.parse(store.sql<{ notes: string }>("SELECT notes FROM goals WHERE id = ?").get(id)?.notes ?? "[]");
}

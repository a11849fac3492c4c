import type { Store } from "../store/store.ts";
import type { Goal, GoalStatus } from "./goal.ts";
import { toSearchQuery, updateSearchIndex } from "./search-index.ts";

const COLUMNS = `id, project, text, priority, key, after_id AS afterId, schedule_id AS scheduleId,
  revises_id AS revisesId, original_id AS originalId,
  resume_at AS resumeAt, pruned, status, reason, message, next_steps AS nextSteps, lease, elapsed_ms AS elapsedMs,
  created_at AS createdAt, started_at AS startedAt, finished_at AS finishedAt, result, review, applied, spec`;

type StoredGoal = Omit<Goal, "nextSteps" | "result" | "review" | "applied" | "spec"> & {
  nextSteps: string | null;
  result: string | null;
  review: string | null;
  applied: string | null;
  spec: string;
};

const toGoal = (row: StoredGoal): Goal => ({
  ...row,
  nextSteps: JSON.parse(row.nextSteps ?? "[]"),
  result: JSON.parse(row.result ?? "null"),
  review: JSON.parse(row.review ?? "null"),
  applied: JSON.parse(row.applied ?? "null"),
  spec: JSON.parse(row.spec),
});

/** `condition` is the SQL after `WHERE`. */
export const selectGoals = (store: Store, condition: string, ...values: unknown[]): Goal[] =>
  store
    .sql<StoredGoal>(`SELECT ${COLUMNS} FROM goals WHERE ${condition}`)
    .all(...values)
    .map(toGoal);

export const findGoal = (store: Store, id: number): Goal | undefined => selectGoals(store, "id = ?", id)[0];

// Each half of the union reads only a partial index, so a long queue does not require reading its goals' rows.
const QUEUED = `(
  SELECT id, project, priority, 0 AS waits FROM goals INDEXED BY goals_ready WHERE status = 'queued' AND reason IS NULL
  UNION ALL
  SELECT id, project, priority, 1 FROM goals INDEXED BY goals_waiting WHERE status = 'queued' AND reason IS NOT NULL)`;

const RUNNING = "goals INDEXED BY goals_running WHERE status = 'running'";

export interface GoalFilter {
  limit: number;
  /** Only goals with a lower id. */
  before?: number;
  status?: GoalStatus;
  project?: string;
  /** Words that the text or the project's name must have; each may be the start of a longer one. */
  query?: string;
}

/** Newest first. */
export function listGoals(store: Store, filter: GoalFilter): Goal[] {
  const { limit, before = Number.MAX_SAFE_INTEGER, status = null, project = null, query } = filter;
  const wanted = "(:project IS NULL OR project = :project)";

  let ids = `SELECT id FROM goals WHERE id < :before AND ${wanted}`;
  if (query) {
    updateSearchIndex(store);
    ids = `SELECT goal_words.rowid FROM goal_words CROSS JOIN goals ON id = goal_words.rowid
      WHERE goal_words MATCH :words AND goal_words.rowid < :before AND ${wanted} AND (:status IS NULL OR status = :status)`;
  } else if (status === "queued") ids = `SELECT id FROM ${QUEUED} WHERE id < :before AND ${wanted}`;
  else if (status === "running") ids = `SELECT id FROM ${RUNNING} AND id < :before AND ${wanted}`;
  else if (status) ids += " AND status NOT IN ('queued', 'running') AND status = :status";

  const values = { limit, before: BigInt(before), status, project, words: toSearchQuery(query ?? "") };
  return selectGoals(store, `id IN (${ids} ORDER BY 1 DESC LIMIT :limit) ORDER BY id DESC`, values);
}

export const listScheduleGoals = (store: Store, scheduleId: number, limit: number) =>
  selectGoals(store, "schedule_id = ? ORDER BY id DESC LIMIT ?", scheduleId, limit);

/** A schedule's goals that may be unfinished or unreviewed, themselves or through a revision. */
export function listUnsettledScheduleGoals(store: Store, scheduleId: number): Goal[] {
  const condition = `schedule_id = ? AND status NOT IN ('failed', 'cancelled')
    AND NOT pruned AND coalesce(review ->> 'action', 'revised') = 'revised'`;
  return selectGoals(store, condition, scheduleId);
}

const STUCK = "status IN ('blocked', 'failed') AND review IS NULL AND NOT pruned";

/** For each status, the SQL source of the goals that are still open, and their order. */
const OPEN = {
  queued: [QUEUED, "waits, priority DESC, id"],
  running: [RUNNING, "priority DESC, id"],
  blocked: [`goals INDEXED BY goals_open WHERE ${STUCK} AND status = 'blocked'`, "id DESC"],
  failed: [`goals INDEXED BY goals_open WHERE ${STUCK} AND status = 'failed'`, "id DESC"],
  done: [
    "goals INDEXED BY goals_unreviewed WHERE status = 'done' AND review IS NULL AND result ->> '$.commit' IS NOT NULL",
    "id DESC",
  ],
};

export type OpenStatus = keyof typeof OPEN;

/**
 * Goals with this status that the user has not dealt with. Queued ones are in queue order, finished ones newest first.
 */
export function listOpenGoals(store: Store, status: OpenStatus, limit: number): { goals: Goal[]; total: number } {
  const [source, order] = OPEN[status];
  const ids = store.sql<number>(`SELECT id FROM ${source} ORDER BY ${order} LIMIT ?`).pluck().all(limit);
  const count = () => store.sql<number>(`SELECT count(*) FROM ${source}`).pluck().get() ?? 0;
  return { goals: ids.flatMap((id) => findGoal(store, id) ?? []), total: ids.length < limit ? ids.length : count() };
}

/** Goals that have ended with an answer since this time, and that the user has not dealt with. Newest first. */
export function listAnsweredGoals(store: Store, since: number, limit: number): { goals: Goal[]; total: number } {
  const sql = `SELECT id FROM goals INDEXED BY goals_answered
    WHERE status = 'done' AND review IS NULL AND result ->> '$.answer' IS NOT NULL AND finished_at >= ?
    ORDER BY finished_at DESC`;
  const ids = store.sql<number>(sql).pluck().all(since);
  return { goals: ids.slice(0, limit).flatMap((id) => findGoal(store, id) ?? []), total: ids.length };
}

/** The projects that have had a goal, the most recently run first. */
export const listKnownProjects = (store: Store) =>
  store.sql<string>("SELECT root FROM projects ORDER BY turn DESC LIMIT 100").pluck().all();

export function listGoalNotes(store: Store, id: number): string[] {
  return JSON.parse(store.sql<{ notes: string }>("SELECT notes FROM goals WHERE id = ?").get(id)?.notes ?? "[]");
}

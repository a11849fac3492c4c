import type { Environment } from "../../base/config/environment.ts";
import type { Project } from "../../workspace/git/project.ts";
import type { GoalRequest } from "../queue/goal.ts";
import type { Store } from "../store/store.ts";
import type { CronTiming } from "./cron.ts";

/** The suite and the caps of a scheduled `improve` run. */
export interface ScheduledImprove {
  suite: string;
  maxCost: number;
  maxTrials: number;
}

/** The data from which each of a schedule's goals is created. */
export interface ScheduleTemplate {
  text: string;
  priority: number;
  request: GoalRequest;
  /** Whether the goal's team was read-only when the schedule was added. */
  isReadOnly?: boolean;
  project: Project;
  /** Goals start from this branch's tip. Null in a folder that has no commits. */
  branch: string | null;
  /**
   * The toolchain and model variables of the shell that added the schedule. The daemon holds its keys under `handover`.
   */
  env: Environment;
  handover: string;
  /** If set, each slot runs `improve` instead of queuing a goal. */
  improve?: ScheduledImprove;
  /** If set, each slot queues the issues with this label, and `text` is a note for each of them or empty. */
  issues?: { label: string; maxOpen: number };
}

export interface Schedule extends CronTiming {
  id: number;
  project: string;
  /** The goal file that the schedule is synced from, if any. */
  file: string | null;
  missed: "once" | "skip";
  /** The time of the next slot. Null while the schedule is paused. */
  nextAt: number | null;
  /** The reason, if the schedule paused itself. */
  pausedWhy: string | null;
  /** When the schedule was added or last resumed. Only later failures can make it pause itself. */
  activeSince: number;
  template: ScheduleTemplate;
}

export interface ScheduleSlot {
  time: number;
  /** Only slots that run `improve` are ever queued or running. */
  outcome: "ran" | "skipped" | "missed" | "queued" | "running";
  message: string | null;
  /** The goal that the slot queued, or the earlier goal that made it skip. */
  goalId: number | null;
}

export function listSchedules(store: Store): Schedule[] {
  return store
    .sql<Omit<Schedule, "template"> & { template: string }>(
      `SELECT id, project, file, expression, timezone, missed, next_at AS nextAt, paused_why AS pausedWhy,
         active_since AS activeSince, template
       FROM schedules ORDER BY id`,
    )
    .all()
    .map((row) => ({ ...row, template: JSON.parse(row.template) }));
}

/** Adds a schedule, or updates the one from the same file. An update keeps the branch, and does not resume it. */
export function saveSchedule(store: Store, schedule: Omit<Schedule, "id" | "pausedWhy" | "activeSince">): number {
  const upsert = store.sql<{ id: number }>(
    `INSERT INTO schedules (project, file, expression, timezone, missed, next_at, active_since, template)
     VALUES (:project, :file, :expression, :timezone, :missed, :nextAt, :now, :template)
     ON CONFLICT (project, file) DO UPDATE SET
       next_at = iif(next_at IS NULL OR (expression, timezone) = (:expression, :timezone), next_at, :nextAt),
       expression = :expression, timezone = :timezone, missed = :missed,
       template = json_set(:template, '$.branch', coalesce(template ->> '$.branch', :template ->> '$.branch'))
     RETURNING id`,
  );
  return store.write(
    () => upsert.get({ ...schedule, now: Date.now(), template: JSON.stringify(schedule.template) })?.id ?? 0,
  );
}

export function updateSchedule(store: Store, { id, expression, timezone, missed, nextAt, template }: Schedule): void {
  store
    .sql(
      `UPDATE schedules SET expression = :expression, timezone = :timezone, missed = :missed, template = :template,
         next_at = iif(next_at IS NULL OR (expression, timezone) = (:expression, :timezone), next_at, :nextAt)
       WHERE id = :id`,
    )
    .run({ id, expression, timezone, missed, nextAt, template: JSON.stringify(template) });
}

/** What a schedule does, in a line. */
export const describeTemplate = ({ text, issues }: ScheduleTemplate) =>
  issues ? `Issues labelled "${issues.label}"${text && `: ${text}`}` : text;

export function removeSchedule(store: Store, id: number): void {
  store.sql("DELETE FROM schedules WHERE id = ?").run(id);
}

export function pauseSchedule(store: Store, id: number, why: string | null): void {
  store.sql("UPDATE schedules SET next_at = NULL, paused_why = ? WHERE id = ?").run(why, id);
}

export function resumeSchedule(store: Store, id: number, nextAt: number | null, template: ScheduleTemplate): void {
  store
    .sql(
      "UPDATE schedules SET next_at = coalesce(next_at, ?), paused_why = NULL, active_since = ?, template = ? WHERE id = ?",
    )
    .run(nextAt, Date.now(), JSON.stringify(template), id);
}

/**
 * Moves a schedule to its next slot, unless another process changed it first. On success, the caller runs the due
 * slots.
 */
export function advanceSchedule(store: Store, { id, nextAt }: Schedule, to: number | null): boolean {
  return store.sql("UPDATE schedules SET next_at = ? WHERE id = ? AND next_at = ?").run(to, id, nextAt).changes > 0;
}

export const findEarliestSlot = (store: Store) =>
  store.sql<{ time: number | null }>("SELECT min(next_at) AS time FROM schedules").get()?.time ?? null;

export function recordSlot(store: Store, scheduleId: number, slot: ScheduleSlot): void {
  // The same time can occur twice if the clock was set back.
  store
    .sql(
      "INSERT OR IGNORE INTO slots (schedule_id, time, outcome, reason, goal_id) VALUES (:scheduleId, :time, :outcome, :message, :goalId)",
    )
    .run({ ...slot, scheduleId });
}

export function listLatestSlots(store: Store, scheduleId: number, limit: number): ScheduleSlot[] {
  const sql =
    "SELECT time, outcome, reason AS message, goal_id AS goalId FROM slots WHERE schedule_id = ? ORDER BY time DESC LIMIT ?";
  return store.sql<ScheduleSlot>(sql).all(scheduleId, limit);
}

type SlotUpdate = Pick<ScheduleSlot, "time" | "outcome" | "message"> & { scheduleId: number };

/** Oldest first. */
export const listUnfinishedSlots = (store: Store) =>
  store
    .sql<SlotUpdate>(
      "SELECT schedule_id AS scheduleId, time, outcome, reason AS message FROM slots WHERE outcome IN ('queued', 'running') ORDER BY time",
    )
    .all();

export function updateSlot(store: Store, slot: SlotUpdate): void {
  store
    .sql("UPDATE slots SET outcome = :outcome, reason = :message WHERE schedule_id = :scheduleId AND time = :time")
    .run(slot);
}

export const deleteSlotsBefore = (store: Store, time: number) =>
  store.sql("DELETE FROM slots WHERE time < ?").run(time).changes;

import type { Environment } from "../../base/config/environment.ts";
import { errorMessage } from "../../base/errors.ts";
import { formatNounList } from "../../base/units.ts";
import { createSchedulePausedNotice } from "../../state/notices/notice.ts";
import { queueNotice } from "../../state/notices/outbox.ts";
import { enqueueGoal, type NewGoal, wasIssueQueued } from "../../state/queue/enqueue.ts";
import { isUnfinished } from "../../state/queue/goal.ts";
import { listScheduleGoals, listUnsettledScheduleGoals } from "../../state/queue/read.ts";
import { listVersions } from "../../state/queue/revisions.ts";
import { findDueSlots } from "../../state/schedules/due.ts";
import {
  advanceSchedule,
  describeTemplate,
  listSchedules,
  listUnfinishedSlots,
  pauseSchedule,
  recordSlot,
  type Schedule,
  type ScheduleSlot,
} from "../../state/schedules/records.ts";
import type { Store } from "../../state/store/store.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { loadGoalConfig } from "../goals/goal-config.ts";
import { maskKeys } from "../goals/text.ts";
import { requireReadOnly } from "../project/teams.ts";
import { awaitsReview } from "../results/review-state.ts";
import { findScheduleStart } from "./start.ts";

type SkipReason = Pick<ScheduleSlot, "message" | "goalId">;

const MAX_CONSECUTIVE_FAILURES = 3;

/** The goals that a slot queues, and what its history says about them. */
export interface SlotWork {
  goals: NewGoal[];
  remark?: string;
}

interface DaemonFacts {
  startedAt: number;
  /** The credentials for git and gh that the daemon holds under this name. */
  getRemoteLogin(handover: string): Environment;
}

/** Records every slot that is due, and queues the goals of each one that may run. Returns whether it queued any. */
export async function fireDueSchedules(app: App, caller: Caller, daemon: DaemonFacts): Promise<boolean> {
  const { store } = app;
  let hasQueued = false;

  for (const schedule of listSchedules(store)) {
    const { id, nextAt: dueAt, template } = schedule;
    if (dueAt === null || pauseIfFailing(store, schedule) || dueAt > Date.now()) continue;

    const { missed, current, nextAt } = findDueSlots({ ...schedule, nextAt: dueAt }, Date.now(), daemon.startedAt);
    const creator = asScheduleCreator(caller, schedule, daemon.getRemoteLogin(template.handover));
    const workOrSkipReason =
      current &&
      !template.improve &&
      ((await findSkipReason(app, caller, schedule)) ??
        (await prepareSlot(app, creator, schedule).catch(toSkipReason)));
    // The next daemon takes a slot whose fetch was interrupted.
    if (caller.signal.aborted) break;

    // One transaction, so that no crash can run a slot twice or lose it.
    store.write(() => {
      if (!advanceSchedule(store, schedule, nextAt)) return;
      for (const slot of missed) recordSlot(store, id, slot);
      if (current && template.improve) recordSlot(store, id, createImprovementSlot(store, id, current));
      if (!current || !workOrSkipReason) return;

      if ("goals" in workOrSkipReason)
        hasQueued = queueSlot(store, id, current, workOrSkipReason).goalId !== null || hasQueued;
      else recordSlot(store, id, { ...workOrSkipReason, time: current.time, outcome: "skipped" });
    });
  }
  return hasQueued;
}

/** Queues a slot's goals and records it. Call this in a transaction. */
export function queueSlot(
  store: Store,
  scheduleId: number,
  due: Pick<ScheduleSlot, "time" | "message">,
  { goals, remark }: SlotWork,
): ScheduleSlot {
  const ids = goals
    .filter(({ spec: { request } }) => !request.issue || !wasIssueQueued(store, request.issue.url))
    .map((goal) => enqueueGoal(store, goal));
  const remarks = [
    due.message,
    ids.length > 1 && `queued ${formatNounList("goal", ids)}`,
    ids.length ? remark : "no new issue",
  ];
  const slot = {
    time: due.time,
    outcome: "ran",
    message: remarks.filter(Boolean).join("; ") || null,
    goalId: ids[0] ?? null,
  } as const;
  recordSlot(store, scheduleId, slot);
  return slot;
}

/** A slot for a `goal improve` schedule. It is queued for the daemon, or skipped if the last run has not ended. */
export function createImprovementSlot(
  store: Store,
  id: number,
  { time, message }: Pick<ScheduleSlot, "time" | "message">,
): ScheduleSlot {
  const isBusy = listUnfinishedSlots(store).some(({ scheduleId }) => scheduleId === id);
  if (isBusy) return { time, outcome: "skipped", message: "its last run has not ended", goalId: null };
  return { time, outcome: "queued", message, goalId: null };
}

const toSkipReason = (error: unknown): SkipReason => ({ message: errorMessage(error), goalId: null });

/** A caller with the environment saved in the schedule. The daemon's own environment is unrelated to the project. */
export function asScheduleCreator(
  { signal, warn }: Caller,
  { project, template }: Schedule,
  remoteLogin: Environment = {},
): Caller {
  return { folder: project, env: { ...template.env, ...remoteLogin }, signal, warn };
}

function pauseIfFailing(store: Store, { id, activeSince, project, template }: Schedule): boolean {
  const latest = listScheduleGoals(store, id, MAX_CONSECUTIVE_FAILURES);
  const failures = latest.filter(({ status, createdAt }) => status === "failed" && createdAt >= activeSince);
  if (failures.length < MAX_CONSECUTIVE_FAILURES) return false;

  const why = `its last ${MAX_CONSECUTIVE_FAILURES} goals failed`;
  store.write(() => {
    pauseSchedule(store, id, why);
    queueNotice(store, createSchedulePausedNotice({ id, project, text: describeTemplate(template) }, why));
  });
  return true;
}

/** Why each of a schedule's goals is still open: it or a revision of it is unfinished, or its result is unreviewed. */
async function listOpenWork(app: App, caller: Caller, { id, template }: Schedule): Promise<SkipReason[]> {
  const { store } = app;
  const open: SkipReason[] = [];
  for (const first of template.issues ? listUnsettledScheduleGoals(store, id) : listScheduleGoals(store, id, 1)) {
    for (const goal of listVersions(store, first).reverse()) {
      if (!isUnfinished(goal) && !(await awaitsReview(app, caller, goal))) continue;

      const message = isUnfinished(goal)
        ? `goal ${goal.id} is still ${goal.status}`
        : `the result of goal ${goal.id} is unreviewed`;
      open.push({ goalId: goal.id, message });
      break;
    }
  }
  return open;
}

/** Why a slot must be skipped: the schedule has as many open goals as it may have. */
export async function findSkipReason(app: App, caller: Caller, schedule: Schedule): Promise<SkipReason | undefined> {
  const open = await listOpenWork(app, caller, schedule);
  const [reason] = open;
  if (!reason || open.length < (schedule.template.issues?.maxOpen ?? 1)) return undefined;
  return open.length > 1 ? { ...reason, message: `${open.length} of its goals are unfinished or unreviewed` } : reason;
}

/** Builds a schedule's next goals from the newest code on its branch and the current settings. */
export async function prepareSlot(app: App, caller: Caller, schedule: Schedule): Promise<SlotWork> {
  const { paths } = app;
  const { text, priority, request, project, handover, isReadOnly, issues } = schedule.template;
  const tasks = issues ? await listNewIssues(app, caller, schedule, issues) : [{ text, issue: undefined }];
  if (!tasks.length) return { goals: [] };

  const { snapshot, remark } = await findScheduleStart(paths, caller, schedule.template);
  const config = await loadGoalConfig(paths, caller, project.root, request);
  if (isReadOnly && request.team) await requireReadOnly(config.teams, [request.team], "add the schedule anew");

  const goals = tasks.map(({ text: task, issue }) => {
    const spec = { ...config, handover, project, snapshot, request: { ...request, issue }, round: 0 };
    const notes = issue && text ? [text] : [];
    return { text: issue ? maskKeys(paths, caller, spec, task) : task, priority, scheduleId: schedule.id, notes, spec };
  });
  return { goals, remark };
}

async function listNewIssues(
  app: App,
  caller: Caller,
  schedule: Schedule,
  { label, maxOpen }: { label: string; maxOpen: number },
) {
  const { listLabelledIssues, openProjectOnGitHub } = await import("../github/issues.ts");
  const { project, branch } = schedule.template;
  const room = maxOpen - (await listOpenWork(app, caller, schedule)).length;
  const labelled = await listLabelledIssues(await openProjectOnGitHub(app, caller, project, branch), label);
  return labelled.filter(({ issue }) => !wasIssueQueued(app.store, issue.url)).slice(0, Math.max(0, room));
}

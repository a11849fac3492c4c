import { errorMessage, UserError } from "../../base/errors.ts";
import type { Paths } from "../../base/paths.ts";
import { createSchedulePausedNotice } from "../../state/notices/notice.ts";
import { queueNotice } from "../../state/notices/outbox.ts";
import { enqueueGoal, type NewGoal } from "../../state/queue/enqueue.ts";
import { isActive } from "../../state/queue/goal.ts";
import { listScheduleGoals } from "../../state/queue/read.ts";
import { findDueSlots } from "../../state/schedules/due.ts";
import {
  advanceSchedule,
  listSchedules,
  listUnfinishedSlots,
  pauseSchedule,
  recordSlot,
  type Schedule,
  type ScheduleSlot,
} from "../../state/schedules/records.ts";
import type { Store } from "../../state/store/store.ts";
import { userGit } from "../../workspace/git/git.ts";
import { currentBranch } from "../../workspace/git/project.ts";
import { Repository } from "../../workspace/git/repository.ts";
import type { Snapshot } from "../../workspace/snapshot/snapshot.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { loadGoalConfig } from "../goals/goal-config.ts";
import { snapshotProject } from "../project/snapshot.ts";
import { requireReadOnly } from "../project/teams.ts";
import { awaitsReview } from "../results/review-state.ts";

type SkipReason = Pick<ScheduleSlot, "message" | "goalId">;

const MAX_CONSECUTIVE_FAILURES = 3;

/** Records every slot that is due, and queues a goal for each one that may run. Returns whether it queued any. */
export async function fireDueSchedules(app: App, caller: Caller, daemonStartedAt: number): Promise<boolean> {
  const { paths, store } = app;
  let hasQueued = false;

  for (const schedule of listSchedules(store)) {
    const { id, nextAt: dueAt } = schedule;
    if (dueAt === null || pauseIfFailing(store, schedule) || dueAt > Date.now()) continue;

    const { missed, current, nextAt } = findDueSlots({ ...schedule, nextAt: dueAt }, Date.now(), daemonStartedAt);
    const goalOrSkipReason =
      current &&
      !schedule.template.improve &&
      ((await findSkipReason(app, caller, schedule)) ??
        (await buildScheduledGoal(paths, asScheduleCreator(caller, schedule), schedule).catch(toSkipReason)));

    // One transaction, so that no crash can run a slot twice or lose it.
    store.write(() => {
      if (!advanceSchedule(store, schedule, nextAt)) return;
      for (const slot of missed) recordSlot(store, id, slot);
      if (current && schedule.template.improve) recordSlot(store, id, createImprovementSlot(store, id, current));
      if (!current || !goalOrSkipReason) return;

      if ("spec" in goalOrSkipReason)
        recordSlot(store, id, { ...current, outcome: "ran", goalId: enqueueGoal(store, goalOrSkipReason) });
      else recordSlot(store, id, { ...goalOrSkipReason, time: current.time, outcome: "skipped" });
      hasQueued ||= "spec" in goalOrSkipReason;
    });
  }
  return hasQueued;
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

const toSkipReason = (error: unknown): SkipReason => ({
  message: errorMessage(error),
  goalId: null,
});

/** A caller with the environment saved in the schedule. The daemon's own environment is unrelated to the project. */
export function asScheduleCreator({ signal, warn }: Caller, { project, template }: Schedule): Caller {
  return { folder: project, env: template.env, signal, warn };
}

function pauseIfFailing(store: Store, { id, activeSince, project, template }: Schedule): boolean {
  const latest = listScheduleGoals(store, id, MAX_CONSECUTIVE_FAILURES);
  const failures = latest.filter(({ status, createdAt }) => status === "failed" && createdAt >= activeSince);
  if (failures.length < MAX_CONSECUTIVE_FAILURES) return false;

  const why = `its last ${MAX_CONSECUTIVE_FAILURES} goals failed`;
  store.write(() => {
    pauseSchedule(store, id, why);
    queueNotice(store, createSchedulePausedNotice({ id, project, text: template.text }, why));
  });
  return true;
}

/** Why a slot must be skipped: the schedule's last goal is unfinished, or its result is unreviewed. */
export async function findSkipReason(app: App, caller: Caller, { id }: Schedule): Promise<SkipReason | undefined> {
  const [last] = listScheduleGoals(app.store, id, 1);
  if (!last) return undefined;

  const goalId = last.id;
  if (isActive(last) || last.status === "blocked") return { goalId, message: `goal ${goalId} is still ${last.status}` };
  if (await awaitsReview(app, caller, last)) return { goalId, message: `the result of goal ${goalId} is unreviewed` };
  return undefined;
}

/** Builds a schedule's next goal from the tip of its branch and the current settings. */
export async function buildScheduledGoal(paths: Paths, caller: Caller, { id, template }: Schedule): Promise<NewGoal> {
  const { text, priority, request, project, handover } = template;
  const snapshot = await snapshotBranchTip(paths, caller, template);
  const config = await loadGoalConfig(paths, caller, project.root, request);
  if (template.isReadOnly && request.team) await requireReadOnly(config.teams, [request.team], "add the schedule anew");

  return { text, priority, scheduleId: id, spec: { ...config, handover, project, snapshot, request, round: 0 } };
}

async function snapshotBranchTip(
  paths: Paths,
  caller: Caller,
  { project, branch }: Schedule["template"],
): Promise<Snapshot> {
  const snapshotWorkingTree = () => snapshotProject(paths, caller, new Repository(paths, project, caller.env.PATH));
  if (!branch) return snapshotWorkingTree();

  const git = userGit(project.root, caller.env);
  const commit = await git(["rev-parse", "--verify", `refs/heads/${branch}^{commit}`]).catch(() => undefined);
  if (!commit) {
    // Before its first commit, a branch has no tip.
    if ((await currentBranch(project, caller.env)) === branch) return snapshotWorkingTree();
    throw new UserError(
      `The branch ${branch} is no longer in ${project.root}. Bring it back, or add the schedule anew.`,
    );
  }
  return { commit, head: commit, branch, hasUncommitted: false, isClean: true };
}

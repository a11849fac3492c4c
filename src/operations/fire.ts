import { messageOf, UserError } from "../config/user-error.ts";
import { noticeOfPause } from "../notices/notice.ts";
import { postNotice } from "../notices/outbox.ts";
import { enqueue, type NewGoal } from "../queue/enqueue.ts";
import { isActive } from "../queue/goal.ts";
import { goalsOfSchedule } from "../queue/read.ts";
import { dueSlots } from "../schedules/due.ts";
import {
  advanceSchedule,
  listSchedules,
  pauseSchedule,
  recordSlot,
  type Schedule,
  type Slot,
  unfinishedSlots,
} from "../schedules/records.ts";
import type { Store } from "../store/store.ts";
import { userGit } from "../workspace/git.ts";
import { currentBranch } from "../workspace/project.ts";
import { Repository } from "../workspace/repository.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import { type Caller, createCaller, snapshotNow } from "./caller.ts";
import { circumstancesOf } from "./circumstances.ts";
import { awaitsReview } from "./reviewed.ts";
import { requireReadOnly } from "./teams.ts";

type Skip = Pick<Slot, "message" | "goalId">;

const MOST_FAILURES = 3;

/** Records every slot that has come, and queues the goals of those that may run. Says whether it queued any. */
export async function fireDueSchedules(caller: Caller, daemonStartedAt: number): Promise<boolean> {
  const { store } = caller;
  let hasQueued = false;

  for (const schedule of listSchedules(store)) {
    const { id, nextAt: dueAt } = schedule;
    if (dueAt === null || pauseIfFailing(caller, schedule) || dueAt > Date.now()) continue;

    const { missed, current, nextAt } = dueSlots({ ...schedule, nextAt: dueAt }, Date.now(), daemonStartedAt);
    const outcome =
      current &&
      !schedule.template.improve &&
      ((await obstacleTo(caller, schedule)) ?? (await goalOf(asItsMaker(caller, schedule), schedule).catch(skipFor)));

    // One transaction, so that no crash can run a slot twice or lose it.
    store.write(() => {
      if (!advanceSchedule(store, schedule, nextAt)) return;
      for (const slot of missed) recordSlot(store, id, slot);
      if (current && schedule.template.improve) recordSlot(store, id, improvementSlot(store, id, current));
      if (!current || !outcome) return;

      if ("spec" in outcome) recordSlot(store, id, { ...current, outcome: "ran", goalId: enqueue(store, outcome) });
      else recordSlot(store, id, { ...outcome, time: current.time, outcome: "skipped" });
      hasQueued ||= "spec" in outcome;
    });
  }
  return hasQueued;
}

/** The daemon takes up a queued slot of `goal improve` when it has no other. */
export function improvementSlot(store: Store, id: number, { time, message }: Pick<Slot, "time" | "message">): Slot {
  const isBusy = unfinishedSlots(store).some(({ scheduleId }) => scheduleId === id);
  if (isBusy) return { time, outcome: "skipped", message: "its last run has not ended", goalId: null };
  return { time, outcome: "queued", message, goalId: null };
}

const skipFor = (error: unknown): Skip => ({
  message: messageOf(error),
  goalId: null,
});

/** The daemon's own environment says nothing about the project, but for where the state is. */
export function asItsMaker({ env, signal, warn }: Caller, { project, template }: Schedule): Caller {
  const { GOAL_HOME, XDG_STATE_HOME, XDG_CONFIG_HOME, HOME } = env;
  const caller = createCaller({
    folder: project,
    env: { GOAL_HOME, XDG_STATE_HOME, XDG_CONFIG_HOME, HOME },
    signal,
    warn,
  });
  return Object.assign(caller, { env: template.env });
}

function pauseIfFailing({ store }: Caller, { id, activeSince, project, template }: Schedule): boolean {
  const latest = goalsOfSchedule(store, id, MOST_FAILURES);
  const failures = latest.filter(({ status, createdAt }) => status === "failed" && createdAt >= activeSince);
  if (failures.length < MOST_FAILURES) return false;

  const why = `its last ${MOST_FAILURES} goals failed`;
  store.write(() => {
    pauseSchedule(store, id, why);
    postNotice(store, noticeOfPause({ id, project, text: template.text }, why));
  });
  return true;
}

/** The schedule's last goal, if that keeps it from running. */
export async function obstacleTo(caller: Caller, { id }: Schedule): Promise<Skip | undefined> {
  const [last] = goalsOfSchedule(caller.store, id, 1);
  if (!last) return undefined;

  const goalId = last.id;
  if (isActive(last) || last.status === "blocked") return { goalId, message: `goal ${goalId} is still ${last.status}` };
  if (await awaitsReview(caller, last)) return { goalId, message: `the result of goal ${goalId} is unreviewed` };
  return undefined;
}

/** A schedule's next goal: on the tip of its branch, under today's settings. */
export async function goalOf(caller: Caller, { id, template }: Schedule): Promise<NewGoal> {
  const { text, priority, request, project, handover } = template;
  const snapshot = await tipOf(caller, template);
  const circumstances = await circumstancesOf(caller, project.root, request);
  if (template.isReadOnly && request.team)
    await requireReadOnly(circumstances.teams, [request.team], "add the schedule anew");

  return { text, priority, scheduleId: id, spec: { ...circumstances, handover, project, snapshot, request, round: 0 } };
}

async function tipOf(caller: Caller, { project, branch }: Schedule["template"]): Promise<Snapshot> {
  const asItStands = () => snapshotNow(caller, new Repository(caller.paths, project, caller.env.PATH));
  if (!branch) return asItStands();

  const git = userGit(project.root, caller.env);
  const commit = await git(["rev-parse", "--verify", `refs/heads/${branch}^{commit}`]).catch(() => undefined);
  if (!commit) {
    // Before its first commit, a branch has no tip.
    if ((await currentBranch(project, caller.env)) === branch) return asItStands();
    throw new UserError(
      `The branch ${branch} is no longer in ${project.root}. Bring it back, or add the schedule anew.`,
    );
  }
  return { commit, head: commit, branch, hasUncommitted: false, isClean: true };
}

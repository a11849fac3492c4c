import { remoteVariables } from "../../base/config/environment.ts";
import { listKeyVariables } from "../../base/config/providers.ts";
import { withEnvFile } from "../../base/config/stored-keys.ts";
import { WrongStateError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import type { Paths } from "../../base/paths.ts";
import { type Goal, type GoalConfig, isActive } from "../../state/queue/goal.ts";
import { listScheduleGoals } from "../../state/queue/read.ts";
import { nextSlots } from "../../state/schedules/cron.ts";
import * as records from "../../state/schedules/records.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { queueWithKeys } from "../daemon-client/handover.ts";
import { wakeDaemon } from "../daemon-client/lifecycle.ts";
import { loadGoalConfig, readSecrets } from "../goals/goal-config.ts";
import { requireGoal } from "../goals/lookup.ts";
import { captureShell } from "./define.ts";
import { asScheduleCreator, createImprovementSlot, prepareSlot, queueSlot } from "./fire.ts";
import { requireSchedule, type ScheduleView, type SlotView, toScheduleView, toSlotView } from "./read.ts";

export async function changeSchedule(app: App, id: string, change: "remove" | "pause"): Promise<ScheduleView> {
  const schedule = requireSchedule(app.store, id);
  if (change === "remove") records.removeSchedule(app.store, schedule.id);
  else records.pauseSchedule(app.store, schedule.id, null);

  await wakeDaemon(app.paths);
  return toScheduleView({ ...schedule, nextAt: null, pausedWhy: null });
}

/**
 * Resumes from the next slot. When called from a shell, the schedule takes that shell's model, environment and keys.
 */
export async function resumeSchedule(app: App, caller: Caller, id: string): Promise<ScheduleView> {
  const schedule = requireSchedule(app.store, id);
  const { project, template: stored } = schedule;
  const offered = caller.isServer ? undefined : await loadGoalConfig(app.paths, caller, project, stored.request);
  // A shell without a model is ignored if the schedule has one, so that the schedule does not lose it.
  const taken = offered?.model || !stored.env.GOAL_MODEL ? offered : undefined;
  const template = { ...stored, ...(taken && captureShell(caller, taken)) };
  const config = taken ?? (await loadScheduleConfig(app.paths, caller, schedule));

  const [nextAt = null] = nextSlots(schedule, Date.now(), 1);
  const resume = () => records.resumeSchedule(app.store, schedule.id, nextAt, template);
  await queueWithKeys(app.paths, caller, config, resume, { keep: !taken });
  return toScheduleView(requireSchedule(app.store, id));
}

/** Loads the current settings with the schedule's own model, environment and keys. */
async function loadScheduleConfig(paths: Paths, caller: Caller, schedule: records.Schedule): Promise<GoalConfig> {
  const { request, handover } = schedule.template;
  return { ...(await loadGoalConfig(paths, asScheduleCreator(caller, schedule), schedule.project, request)), handover };
}

/** Queues a schedule's goal now, as a slot would, even if its last result is unreviewed. */
export async function runSchedule(app: App, caller: Caller, id: string): Promise<Goal | SlotView> {
  const { paths, store } = app;
  const schedule = requireSchedule(store, id);
  if (schedule.template.improve) return runImprovement(app, caller, schedule);

  const { goals, remark } = await prepareSlot(
    app,
    asScheduleCreator(caller, schedule, remoteVariables(withEnvFile(paths, caller.env))),
    schedule,
  );
  const config = goals[0]?.spec ?? (await loadScheduleConfig(paths, caller, schedule));
  const keyVariables = config.model ? listKeyVariables(config.model) : [];
  const secrets = readSecrets(paths, caller, config);
  const bringsKeys = !caller.isServer && (!keyVariables.length || keyVariables.some((name) => name in secrets));
  // The shell's keys get a separate name for each goal, so that they do not replace the schedule's.
  const work = goals.map((goal, index) =>
    bringsKeys ? { ...goal, spec: { ...goal.spec, handover: `${config.handover}-${Date.now()}-${index}` } } : goal,
  );

  const queue = () => {
    const [last] = listScheduleGoals(store, schedule.id, 1);
    if (last && isActive(last) && !schedule.template.issues)
      throw new WrongStateError(`Its goal ${last.id} is still ${last.status}.`, [
        nextStep("To follow it", "wait", last.id),
      ]);
    return queueSlot(store, schedule.id, { time: Date.now(), message: "by hand" }, { goals: work, remark });
  };
  const [first = config, ...followers] = work.map(({ spec }) => spec);
  const slot = await queueWithKeys(paths, caller, first, () => store.write(queue), {
    keep: !bringsKeys || !work.length,
    followers,
  });
  return slot.goalId && !schedule.template.issues ? requireGoal(store, slot.goalId) : toSlotView(slot);
}

/**
 * Queues an `improve` run with the schedule's model. The caller's keys are used only if the daemon holds none for it.
 */
async function runImprovement(app: App, caller: Caller, schedule: records.Schedule): Promise<SlotView> {
  const { paths, store } = app;
  const { id } = schedule;
  const config = await loadScheduleConfig(paths, caller, schedule);

  const queue = () => {
    const slot = createImprovementSlot(store, id, { time: Date.now(), message: "by hand" });
    if (slot.outcome === "skipped")
      throw new WrongStateError("Its last run has not ended.", [
        nextStep("To see its runs", "showScheduleHistory", id),
      ]);
    records.recordSlot(store, id, slot);
    return toSlotView(slot);
  };
  return queueWithKeys(paths, caller, config, () => store.write(queue), { keep: true });
}

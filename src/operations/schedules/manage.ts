import { existsSync } from "node:fs";
import { pickVariables } from "../../base/config/environment.ts";
import { listKeyVariables } from "../../base/config/providers.ts";
import { UserError, WrongStateError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import { parseChoice } from "../../base/parse-units.ts";
import type { Paths } from "../../base/paths.ts";
import { enqueueGoal } from "../../state/queue/enqueue.ts";
import { type Goal, type GoalConfig, isActive } from "../../state/queue/goal.ts";
import { listScheduleGoals } from "../../state/queue/read.ts";
import { nextSlots, parseTiming } from "../../state/schedules/cron.ts";
import * as records from "../../state/schedules/records.ts";
import { currentBranch, findProject, type Project } from "../../workspace/git/project.ts";
import { listRemotes } from "../../workspace/git/remote.ts";
import { serviceFile } from "../admin/service.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { queueWithKeys } from "../daemon-client/handover.ts";
import { wakeDaemon } from "../daemon-client/lifecycle.ts";
import { loadGoalConfig, readSecrets } from "../goals/goal-config.ts";
import { requireGoal } from "../goals/lookup.ts";
import { type GoalOptions, parseFlag } from "../goals/options.ts";
import { createRequest } from "../goals/submit.ts";
import { submitterVariables } from "../goals/submitter.ts";
import { maskKeys, parseGoalText } from "../goals/text.ts";
import { loadConfirmedConfig } from "../project/sandbox-consent.ts";
import { areReadOnly } from "../project/teams.ts";
import { asScheduleCreator, buildScheduledGoal, createImprovementSlot } from "./fire.ts";
import { requireSchedule, type ScheduleView, type SlotView, toScheduleView, toSlotView } from "./read.ts";

export interface NewSchedule {
  expression: string;
  tz?: string;
  missed?: string;
  text: string;
  options: GoalOptions;
  file?: string;
  improve?: records.ScheduledImprove;
}

export async function addSchedule(
  app: App,
  caller: Caller,
  { text: given, options, file, improve, ...when }: NewSchedule,
): Promise<ScheduleView> {
  const timing = parseTiming(when.expression, when.tz);
  const missed = parseFlag("missed", when.missed, (given) => parseChoice(given, ["once", "skip"])) ?? "once";
  const text = parseGoalText(given);
  if (options.key || options.after)
    throw new UserError(
      "`key` and `after` name one goal, so a schedule cannot have them. Take them out of the goal file.",
    );

  const project = await findProject(caller.folder, caller.env);
  const branch = improve ? null : await requireCurrentBranch(caller, project);
  const request = createRequest(options);
  if (request.pr) await listRemotes(project, caller.env);
  const config = await loadConfirmedConfig(app.paths, caller, project.root, request);
  const template = {
    text: maskKeys(app.paths, caller, { ...config, project, request }, text),
    priority: options.priority ?? 0,
    request,
    isReadOnly: await areReadOnly(config.teams, request.team ? [request.team] : []),
    project,
    branch,
    improve,
    ...captureShell(caller, config),
  };

  const id = await queueWithKeys(app.paths, caller, config, () => {
    const [nextAt = null] = nextSlots(timing, Date.now(), 1);
    return records.saveSchedule(app.store, {
      ...timing,
      missed,
      nextAt,
      project: project.root,
      file: file ?? null,
      template,
    });
  });
  return toScheduleView(requireSchedule(app.store, id));
}

export function warnAboutReboots(paths: Paths, { env, warn }: Caller): void {
  if (!existsSync(serviceFile(paths, env)))
    warn("Nothing will start the daemon after a reboot, so runs would be missed.", [
      nextStep("To start it at login", "installDaemon"),
    ]);
}

async function requireCurrentBranch({ env }: Caller, project: Project): Promise<string | null> {
  if (!project.git) return null;

  const branch = await currentBranch(project, env);
  if (!branch)
    throw new UserError("A schedule works from the tip of a branch, and HEAD is on none. Switch to one first.");
  return branch;
}

/** The environment that a schedule saves. It pins the model, because the key that selected a default is not saved. */
const captureShell = ({ env }: Caller, config: GoalConfig) => ({
  // Variables from the env file are left out, so that each run reads that file again.
  env: pickVariables(submitterVariables(config), (name) => name === "GOAL_MODEL" || Boolean(env[name])),
  handover: config.handover,
});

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

  const goal = await buildScheduledGoal(paths, asScheduleCreator(caller, schedule), schedule);
  const keyVariables = goal.spec.model ? listKeyVariables(goal.spec.model) : [];
  const secrets = readSecrets(paths, caller, goal.spec);
  const bringsKeys = !caller.isServer && (!keyVariables.length || keyVariables.some((name) => name in secrets));
  // The shell's keys get a separate name, so that they serve this one goal and do not replace the schedule's.
  const spec = bringsKeys ? { ...goal.spec, handover: `${goal.spec.handover}-${Date.now()}` } : goal.spec;

  const queue = () => {
    const [last] = listScheduleGoals(store, schedule.id, 1);
    if (last && isActive(last))
      throw new WrongStateError(`Its goal ${last.id} is still ${last.status}.`, [
        nextStep("To follow it", "wait", last.id),
      ]);

    const goalId = enqueueGoal(store, { ...goal, spec });
    records.recordSlot(store, schedule.id, { time: Date.now(), outcome: "ran", message: "by hand", goalId });
    return goalId;
  };
  return requireGoal(store, await queueWithKeys(paths, caller, spec, () => store.write(queue), { keep: !bringsKeys }));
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

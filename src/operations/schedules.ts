import { existsSync } from "node:fs";
import { pick } from "../config/environment.ts";
import { isoTime, parseChoice, parseCount } from "../config/units.ts";
import { NotFound, UserError, WrongState } from "../config/user-error.ts";
import { enqueue } from "../queue/enqueue.ts";
import { type Circumstances, type Goal, isActive } from "../queue/goal.ts";
import { goalsOfSchedule } from "../queue/read.ts";
import { nextSlots, parseTime, parseTiming } from "../schedules/cron.ts";
import * as records from "../schedules/records.ts";
import { currentBranch, findProject, type Project } from "../workspace/project.ts";
import { remotesOf } from "../workspace/remote.ts";
import { type Caller, parseId, requireGoal } from "./caller.ts";
import { circumstancesOf, queueWithKeys, secretsOf, withConsent } from "./circumstances.ts";
import { wakeDaemon } from "./daemon.ts";
import { asItsMaker, goalOf, improvementSlot } from "./fire.ts";
import { type GoalOptions, parseFlag } from "./options.ts";
import { serviceFile } from "./service.ts";
import { goalText, requestOf, withoutKeys } from "./submit.ts";
import { submitterVariables } from "./submitter.ts";
import { areReadOnly } from "./teams.ts";

export interface NewSchedule {
  expression: string;
  tz?: string;
  missed?: string;
  text: string;
  options: GoalOptions;
  file?: string;
  improve?: records.Improvement;
}

export type ScheduleView = ReturnType<typeof viewOfSchedule>;

type SlotView = ReturnType<typeof viewOfSlot>;

const MOST_PREVIEWED = 1000;

export function viewOfSchedule(schedule: records.Schedule) {
  const { id, expression, timezone, missed, project, file, nextAt, pausedWhy, template } = schedule;
  const upcoming = nextAt === null ? [] : [nextAt, ...nextSlots(schedule, nextAt, 2)].map((time) => isoTime(time));
  const { text, branch, improve } = template;
  return {
    id,
    expression,
    timezone,
    nextRunAt: upcoming[0] ?? null,
    upcoming,
    missed,
    paused: nextAt === null,
    pausedWhy,
    text,
    project,
    branch,
    file,
    improve: improve ? { suite: improve.suite, maxCostUsd: improve.maxCost, maxTrials: improve.maxTrials } : null,
  };
}

const viewOfSlot = ({ time, ...slot }: records.Slot) => ({ dueAt: isoTime(time), ...slot });

export function requireSchedule({ store }: Caller, id: string | number): records.Schedule {
  const schedule = records.listSchedules(store).find((each) => each.id === parseId(id));
  if (!schedule) throw new NotFound(`There is no schedule ${id}. See the ids with: goal cron list`);
  return schedule;
}

export async function addSchedule(
  caller: Caller,
  { text: given, options, file, improve, ...when }: NewSchedule,
): Promise<ScheduleView> {
  const timing = parseTiming(when.expression, when.tz);
  const missed = parseFlag("missed", when.missed, (given) => parseChoice(given, ["once", "skip"])) ?? "once";
  const text = goalText(given);
  if (options.key || options.after)
    throw new UserError(
      "`key` and `after` name one goal, so a schedule cannot have them. Take them out of the goal file.",
    );

  const project = await findProject(caller.folder, caller.env);
  const branch = improve ? null : await branchOf(caller, project);
  const request = requestOf(options);
  if (request.pr) await remotesOf(project, caller.env);
  const circumstances = await withConsent(caller, project.root, await circumstancesOf(caller, project.root, request));
  const template = {
    text: withoutKeys(caller, { ...circumstances, project, request }, text),
    priority: options.priority ?? 0,
    request,
    isReadOnly: await areReadOnly(circumstances.teams, request.team ? [request.team] : []),
    project,
    branch,
    improve,
    ...shellOf(caller, circumstances),
  };

  const id = await queueWithKeys(caller, circumstances, () => {
    const [nextAt = null] = nextSlots(timing, Date.now(), 1);
    return records.saveSchedule(caller.store, {
      ...timing,
      missed,
      nextAt,
      project: project.root,
      file: file ?? null,
      template,
    });
  });
  return viewOfSchedule(requireSchedule(caller, id));
}

export function warnAboutReboots({ env, paths, warn }: Caller): void {
  if (!existsSync(serviceFile(paths, env)))
    warn("Nothing will start the daemon after a reboot, so runs would be missed. Mend that with: goal daemon install");
}

async function branchOf({ env }: Caller, project: Project): Promise<string | null> {
  if (!project.git) return null;

  const branch = await currentBranch(project, env);
  if (!branch)
    throw new UserError("A schedule works from the tip of a branch, and HEAD is on none. Switch to one first.");
  return branch;
}

/** The model is pinned, since the key that may have chosen it is not stored. */
const shellOf = ({ env }: Caller, circumstances: Circumstances) => ({
  // What the env file gave is left out, so that each run reads that file anew.
  env: pick(submitterVariables(circumstances), (name) => name === "GOAL_MODEL" || Boolean(env[name])),
  handover: circumstances.handover,
});

export async function changeSchedule(caller: Caller, id: string, change: "remove" | "pause"): Promise<ScheduleView> {
  const schedule = requireSchedule(caller, id);
  if (change === "remove") records.removeSchedule(caller.store, schedule.id);
  else records.pauseSchedule(caller.store, schedule.id, null);

  await wakeDaemon(caller);
  return viewOfSchedule({ ...schedule, nextAt: null, pausedWhy: null });
}

/** Goes on from the next slot. From a shell, it takes that shell's model, environment and keys. */
export async function resumeSchedule(caller: Caller, id: string): Promise<ScheduleView> {
  const schedule = requireSchedule(caller, id);
  const { project, template: stored } = schedule;
  const offered = caller.isServer ? undefined : await circumstancesOf(caller, project, stored.request);
  // A shell with no model would leave the schedule without one.
  const taken = offered?.model || !stored.env.GOAL_MODEL ? offered : undefined;
  const template = { ...stored, ...(taken && shellOf(caller, taken)) };
  const circumstances = taken ?? (await storedCircumstances(caller, schedule));

  const [nextAt = null] = nextSlots(schedule, Date.now(), 1);
  const resume = () => records.resumeSchedule(caller.store, schedule.id, nextAt, template);
  await queueWithKeys(caller, circumstances, resume, { keep: !taken });
  return viewOfSchedule(requireSchedule(caller, id));
}

/** Today's settings, with the schedule's own model, environment and keys. */
async function storedCircumstances(caller: Caller, schedule: records.Schedule): Promise<Circumstances> {
  const { request, handover } = schedule.template;
  return { ...(await circumstancesOf(asItsMaker(caller, schedule), schedule.project, request)), handover };
}

/** Queues a schedule's goal now, as a slot would, even if its last result is unreviewed. */
export async function runSchedule(caller: Caller, id: string): Promise<Goal | SlotView> {
  const { store } = caller;
  const schedule = requireSchedule(caller, id);
  if (schedule.template.improve) return runImprovement(caller, schedule);

  const goal = await goalOf(asItsMaker(caller, schedule), schedule);
  const keyVariable = goal.spec.model?.keyVariable;
  const bringsKeys = !caller.isServer && (!keyVariable || keyVariable in secretsOf(caller, goal.spec));
  // A shell's keys serve this one goal, and leave the schedule's own alone.
  const spec = bringsKeys ? { ...goal.spec, handover: `${goal.spec.handover}-${Date.now()}` } : goal.spec;

  const queue = () => {
    const [last] = goalsOfSchedule(store, schedule.id, 1);
    if (last && isActive(last))
      throw new WrongState(`Its goal ${last.id} is still ${last.status}. Follow it with: goal wait ${last.id}`);

    const goalId = enqueue(store, { ...goal, spec });
    records.recordSlot(store, schedule.id, { time: Date.now(), outcome: "ran", message: "by hand", goalId });
    return goalId;
  };
  return requireGoal(caller, await queueWithKeys(caller, spec, () => store.write(queue), { keep: !bringsKeys }));
}

/** It runs under the schedule's own model, with this shell's keys only if the daemon holds none for it. */
async function runImprovement(caller: Caller, schedule: records.Schedule): Promise<SlotView> {
  const { store } = caller;
  const { id } = schedule;
  const circumstances = await storedCircumstances(caller, schedule);

  const queue = () => {
    const slot = improvementSlot(store, id, { time: Date.now(), message: "by hand" });
    if (slot.outcome === "skipped") throw new WrongState(`Its last run has not ended. See: goal cron history ${id}`);
    records.recordSlot(store, id, slot);
    return viewOfSlot(slot);
  };
  return queueWithKeys(caller, circumstances, () => store.write(queue), { keep: true });
}

export function historyOf(caller: Caller, id: string, limit = "50") {
  const slots = records.latestSlots(caller.store, requireSchedule(caller, id).id, parseCount(limit));
  return slots.map(viewOfSlot);
}

export function previewSchedule(
  expression: string,
  { tz, from, limit }: { tz?: string; from?: string; limit?: string },
) {
  const timing = parseTiming(expression, tz);
  const start = parseFlag("from", from, (given) => parseTime(given, timing.timezone)) ?? Date.now();
  const count = parseFlag("limit", limit, parseCount) ?? 5;
  if (count > MOST_PREVIEWED) throw new UserError("--limit: the limit is 1,000.");
  return { timezone: timing.timezone, runs: nextSlots(timing, start, count).map((time) => isoTime(time)) };
}

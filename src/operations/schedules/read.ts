import { NotFoundError, UserError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import { parseCount } from "../../base/parse-units.ts";
import { toIsoTime } from "../../base/units.ts";
import type { GoalRequest } from "../../state/queue/goal.ts";
import { findGoal } from "../../state/queue/read.ts";
import { explainForeignSyntax, nextSlots, parseTime, parseTiming } from "../../state/schedules/cron.ts";
import {
  describeTemplate,
  listLatestSlots,
  listSchedules,
  type Schedule,
  type ScheduleSlot,
} from "../../state/schedules/records.ts";
import type { Store } from "../../state/store/store.ts";
import { maskCommandSecrets } from "../../state/trace/redact.ts";
import type { Caller } from "../caller.ts";
import { parseId } from "../goals/lookup.ts";
import { parseFlag } from "../goals/options.ts";
import { toGoalState } from "../views/goal-view.ts";

export type ScheduleView = ReturnType<typeof toScheduleView>;

export type SlotView = ReturnType<typeof toSlotView>;

const MAX_PREVIEWED_RUNS = 1000;

export function toScheduleView(schedule: Schedule) {
  const { id, expression, timezone, missed, project, file, nextAt, pausedWhy, template } = schedule;
  const upcoming = nextAt === null ? [] : [nextAt, ...nextSlots(schedule, nextAt, 2)].map((time) => toIsoTime(time));
  const { branch, improve, issues = null } = template;
  return {
    id,
    expression,
    timezone,
    nextRunAt: upcoming[0] ?? null,
    upcoming,
    missed,
    paused: nextAt === null,
    pausedWhy,
    text: describeTemplate(template),
    ...describeOptions(template.request),
    issues,
    project,
    branch,
    file,
    improve: improve ? { suite: improve.suite, maxCostUsd: improve.maxCost, maxTrials: improve.maxTrials } : null,
  };
}

function describeOptions(request: GoalRequest) {
  const mask = (command: string) => maskCommandSecrets({ request }, command);
  const { until, run, model = null, limits } = request;
  return { until: until.map(mask), run: run ? mask(run) : null, model, maxCostUsd: limits.maxCost ?? null };
}

export const toSlotView = ({ time, ...slot }: ScheduleSlot) => ({ dueAt: toIsoTime(time), ...slot });

export const listScheduleViews = (store: Store) => listSchedules(store).map(toScheduleView);

/** Earlier versions accepted some expressions that are not crontab syntax. Those may run at unexpected times. */
export function warnOfForeignSyntax({ warn }: Caller, schedules: ScheduleView[]): void {
  for (const { id, expression } of schedules.filter((each) => explainForeignSyntax(each.expression)))
    warn(`Schedule ${id} (${expression}) may not run when you meant it to. Remove it, and add it in crontab's syntax.`);
}

export function requireSchedule(store: Store, id: string | number): Schedule {
  const schedule = listSchedules(store).find((each) => each.id === parseId(id));
  if (!schedule) throw new NotFoundError(`There is no schedule ${id}.`, [nextStep("To see the ids", "listSchedules")]);
  return schedule;
}

export function readScheduleHistory(store: Store, id: string, limit = "50") {
  const slots = listLatestSlots(store, requireSchedule(store, id).id, parseCount(limit));
  return slots.map((slot) => {
    // A slot that was skipped names an earlier goal, whose outcome is not its own.
    const goal = slot.outcome === "ran" && slot.goalId ? findGoal(store, slot.goalId) : undefined;
    return { ...toSlotView(slot), goal: goal ? toGoalState(store, goal) : null };
  });
}

export function previewSchedule(
  expression: string,
  { tz, from, limit }: { tz?: string; from?: string; limit?: string },
) {
  const timing = parseTiming(expression, tz);
  const start = parseFlag("from", from, (given) => parseTime(given, timing.timezone)) ?? Date.now();
  const count = parseFlag("limit", limit, parseCount) ?? 5;
  if (count > MAX_PREVIEWED_RUNS) throw new UserError("--limit: the limit is 1,000.");
  return { timezone: timing.timezone, runs: nextSlots(timing, start, count).map((time) => toIsoTime(time)) };
}

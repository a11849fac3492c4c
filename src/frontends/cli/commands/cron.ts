import { UserError } from "../../../base/errors.ts";
import { addSchedule, editSchedule, warnAboutReboots } from "../../../operations/schedules/define.ts";
import { changeSchedule, resumeSchedule, runSchedule } from "../../../operations/schedules/manage.ts";
import {
  listScheduleViews,
  previewSchedule,
  readScheduleHistory,
  requireSchedule,
  type ScheduleView,
  warnOfForeignSyntax,
} from "../../../operations/schedules/read.ts";
import { syncSchedules } from "../../../operations/schedules/sync.ts";
import type { CommandContext } from "../context.ts";
import { describeState } from "../render/goal.ts";
import { renderTable } from "../render/table.ts";
import { sanitise, truncateLine } from "../terminal.ts";
import { readGoalArguments } from "./add.ts";
import { printGoal } from "./goals.ts";

const formatFullTime = (time: string, timeZone: string) =>
  new Date(time).toLocaleString("en-GB", {
    timeZone,
    weekday: "short",
    day: "numeric",
    month: "short",
    year: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
    timeZoneName: "short",
  });

export function renderSchedule({ id, expression, timezone, text, branch, upcoming }: ScheduleView): string {
  const title = `Schedule ${id} (${expression}, ${timezone})${branch ? ` on ${branch}` : ""}: ${truncateLine(text, 80)}`;
  return sanitise(
    [
      title,
      ...(upcoming.length
        ? ["Next runs:", ...upcoming.map((run) => `  ${formatFullTime(run, timezone)}`)]
        : ["It is paused."]),
    ].join("\n"),
  );
}

export async function add(
  context: CommandContext,
  expression: string,
  given: string | undefined,
  { tz, missed, issues, maxOpen, ...flags }: Record<string, string>,
): Promise<void> {
  if (given === undefined && !flags.file && issues === undefined)
    throw new UserError('Give a schedule and a goal, as in: goal cron add "0 3 * * *" "fix lint"');

  const { text, options, schedule: fromFile } = await readGoalArguments(context, given ?? "", flags);
  const schedule = await addSchedule(context.app, context.caller, {
    expression,
    tz: tz ?? fromFile?.tz,
    missed: missed ?? fromFile?.missed,
    text,
    options,
    issues,
    maxOpen,
  });
  await context.print(schedule, () => renderSchedule(schedule));
  warnAboutReboots(context.app.paths, context.caller);
}

export async function edit(
  context: CommandContext,
  id: string,
  { expression, text, tz, missed, issues, maxOpen, unset, ...flags }: Record<string, string> & { unset?: string[] },
): Promise<void> {
  const { options } = await readGoalArguments(context, "", flags);
  const schedule = await editSchedule(context.app, context.caller, id, {
    expression,
    text,
    tz,
    missed,
    issues,
    maxOpen,
    unset,
    options,
  });
  await context.print(schedule, () => renderSchedule(schedule));
}

export async function list({ app, caller, colours, print }: CommandContext): Promise<void> {
  const all = listScheduleViews(app.store);
  warnOfForeignSyntax(caller, all);

  const next = ({ nextRunAt, timezone, pausedWhy }: ScheduleView) =>
    nextRunAt ? formatFullTime(nextRunAt, timezone) : `paused${pausedWhy ? `: ${pausedWhy}` : ""}`;
  const rows = all.map((each) => [
    String(each.id),
    `${each.expression} (${each.timezone})`,
    next(each),
    each.project.replace(/.*\//, ""),
    each.text,
  ]);
  await print(all, () =>
    all.length
      ? renderTable(["ID", "WHEN", "NEXT", "PROJECT", "GOAL"], rows, colours)
      : 'No schedules. Add one with: goal cron add "0 3 * * *" "fix lint"',
  );
}

export async function remove({ app, caller, print }: CommandContext, id: string): Promise<void> {
  const schedule = await changeSchedule(app, id, "remove");
  if (schedule.file) caller.warn(`\`goal cron sync\` will add it again while ${schedule.file} has a schedule.`);
  await print(schedule, () => `Removed schedule ${schedule.id}.`);
}

export async function pause({ app, print }: CommandContext, id: string): Promise<void> {
  const schedule = await changeSchedule(app, id, "pause");
  await print(schedule, () => `Paused schedule ${schedule.id}. To go on: goal cron resume ${schedule.id}`);
}

export async function resume({ app, caller, print }: CommandContext, id: string): Promise<void> {
  const schedule = await resumeSchedule(app, caller, id);
  await print(schedule, () => renderSchedule(schedule));
}

export async function run(context: CommandContext, id: string): Promise<void> {
  const queued = await runSchedule(context.app, context.caller, id);
  if ("spec" in queued) await printGoal(context, queued);
  else
    await context.print(queued, () =>
      queued.outcome === "ran" && !queued.goalId
        ? "Nothing was queued: no issue is new, or the schedule has as many open goals as it may."
        : sanitise(`Queued. See how it ends with: goal cron history ${id}`),
    );
}

export async function history(
  { app, colours, print }: CommandContext,
  id: string,
  { limit }: { limit?: string },
): Promise<void> {
  const slots = readScheduleHistory(app.store, id, limit);
  const { timezone } = requireSchedule(app.store, id);
  const rows = slots.map(({ dueAt, outcome, goal, goalId, message }) => [
    formatFullTime(dueAt, timezone),
    goal ? `${outcome}: ${describeState(goal)}` : outcome,
    String(goalId ?? ""),
    message ?? "",
  ]);
  await print(slots, () =>
    slots.length ? renderTable(["SLOT", "OUTCOME", "GOAL", "MESSAGE"], rows, colours) : "No slot has come yet.",
  );
}

export async function next(
  { print }: CommandContext,
  expression: string,
  flags: Record<string, string>,
): Promise<void> {
  const { runs, timezone } = previewSchedule(expression, flags);
  await print(
    runs,
    () => runs.map((time) => formatFullTime(time, timezone)).join("\n") || "It is never due after that.",
  );
}

export async function sync({ app, caller, print }: CommandContext): Promise<void> {
  const result = await syncSchedules(app, caller);
  const lines = [
    ...result.schedules.map(renderSchedule),
    ...result.removed.map(({ id, file }) => sanitise(`Removed schedule ${id}, since ${file} no longer has it.`)),
  ];
  await print(
    result,
    () => lines.join("\n") || (result.skipped.length ? "Nothing was changed." : "No file in goals/ has a schedule."),
  );
  if (result.schedules.length) warnAboutReboots(app.paths, caller);
}

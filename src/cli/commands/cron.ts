import { UserError } from "../../config/user-error.ts";
import * as schedules from "../../operations/schedules.ts";
import { syncSchedules } from "../../operations/sync.ts";
import { foreignSyntax } from "../../schedules/cron.ts";
import { listSchedules } from "../../schedules/records.ts";
import type { Door } from "../door.ts";
import { table } from "../render/table.ts";
import { oneLine, plain } from "../terminal.ts";
import { goalFrom } from "./add.ts";
import { printGoal } from "./goals.ts";

type View = schedules.ScheduleView;

const inFull = (time: string, timeZone: string) =>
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

export function describe({ id, expression, timezone, text, branch, upcoming }: View): string {
  const title = `Schedule ${id} (${expression}, ${timezone})${branch ? ` on ${branch}` : ""}: ${oneLine(text, 80)}`;
  return plain(
    [
      title,
      ...(upcoming.length ? ["Next runs:", ...upcoming.map((run) => `  ${inFull(run, timezone)}`)] : ["It is paused."]),
    ].join("\n"),
  );
}

export async function add(
  door: Door,
  expression: string,
  given: string | undefined,
  { tz, missed, ...flags }: Record<string, string>,
): Promise<void> {
  if (given === undefined && !flags.file)
    throw new UserError('Give a schedule and a goal, as in: goal cron add "0 3 * * *" "fix lint"');

  const { text, options, schedule: own } = await goalFrom(door, given ?? "", flags);
  const schedule = await schedules.addSchedule(door.caller, {
    expression,
    tz: tz ?? own?.tz,
    missed: missed ?? own?.missed,
    text,
    options,
  });
  await door.answer(schedule, () => describe(schedule));
  schedules.warnAboutReboots(door.caller);
}

export async function list({ caller, colours, answer }: Door): Promise<void> {
  const all = listSchedules(caller.store).map(schedules.viewOfSchedule);
  for (const { id, expression } of all.filter((each) => foreignSyntax(each.expression)))
    caller.warn(
      `Schedule ${id} (${expression}) may not run when you meant it to. Remove it, and add it in crontab's syntax.`,
    );

  const next = ({ nextRunAt, timezone, pausedWhy }: View) =>
    nextRunAt ? inFull(nextRunAt, timezone) : `paused${pausedWhy ? `: ${pausedWhy}` : ""}`;
  const rows = all.map((each) => [
    String(each.id),
    `${each.expression} (${each.timezone})`,
    next(each),
    each.project.replace(/.*\//, ""),
    each.text,
  ]);
  await answer(all, () =>
    all.length
      ? table(["ID", "WHEN", "NEXT", "PROJECT", "GOAL"], rows, colours)
      : 'No schedules. Add one with: goal cron add "0 3 * * *" "fix lint"',
  );
}

export async function remove({ caller, answer }: Door, id: string): Promise<void> {
  const schedule = await schedules.changeSchedule(caller, id, "remove");
  if (schedule.file) caller.warn(`\`goal cron sync\` will add it again while ${schedule.file} has a schedule.`);
  await answer(schedule, () => `Removed schedule ${schedule.id}.`);
}

export async function pause({ caller, answer }: Door, id: string): Promise<void> {
  const schedule = await schedules.changeSchedule(caller, id, "pause");
  await answer(schedule, () => `Paused schedule ${schedule.id}. To go on: goal cron resume ${schedule.id}`);
}

export async function resume({ caller, answer }: Door, id: string): Promise<void> {
  const schedule = await schedules.resumeSchedule(caller, id);
  await answer(schedule, () => describe(schedule));
}

export async function run(door: Door, id: string): Promise<void> {
  const queued = await schedules.runSchedule(door.caller, id);
  if ("spec" in queued) await printGoal(door, queued);
  else await door.answer(queued, () => plain(`Queued. See how it ends with: goal cron history ${id}`));
}

export async function history(
  { caller, colours, answer }: Door,
  id: string,
  { limit }: { limit?: string },
): Promise<void> {
  const slots = schedules.historyOf(caller, id, limit);
  const { timezone } = schedules.requireSchedule(caller, id);
  const rows = slots.map(({ dueAt, outcome, goalId, message }) => [
    inFull(dueAt, timezone),
    outcome,
    String(goalId ?? ""),
    message ?? "",
  ]);
  await answer(slots, () =>
    slots.length ? table(["SLOT", "OUTCOME", "GOAL", "MESSAGE"], rows, colours) : "No slot has come yet.",
  );
}

export async function next({ answer }: Door, expression: string, flags: Record<string, string>): Promise<void> {
  const { runs, timezone } = schedules.previewSchedule(expression, flags);
  await answer(runs, () => runs.map((time) => inFull(time, timezone)).join("\n") || "It is never due after that.");
}

export async function sync({ caller, answer }: Door): Promise<void> {
  const result = await syncSchedules(caller);
  const lines = [
    ...result.schedules.map(describe),
    ...result.removed.map(({ id, file }) => plain(`Removed schedule ${id}, since ${file} no longer has it.`)),
  ];
  await answer(
    result,
    () => lines.join("\n") || (result.skipped.length ? "Nothing was changed." : "No file in goals/ has a schedule."),
  );
  if (result.schedules.length) schedules.warnAboutReboots(caller);
}

import { toIsoTime } from "../../base/units.ts";
import { slotsAfter } from "./cron.ts";
import type { Schedule, ScheduleSlot } from "./records.ts";

/** A slot that is handled later than this counts as missed. */
const GRACE_MS = 60_000;
const MAX_MISSED_SLOTS = 1000;

export interface DueSlots {
  missed: ScheduleSlot[];
  /** The one slot that may run. */
  current: Pick<ScheduleSlot, "time" | "message"> | null;
  nextAt: number | null;
}

/** Divides the slots up to `now` into missed ones and at most one to run. */
export function findDueSlots(schedule: Schedule & { nextAt: number }, now: number, daemonStartedAt: number): DueSlots {
  const times = [schedule.nextAt];
  let hasMore = false;
  for (const time of slotsAfter(schedule, schedule.nextAt)) {
    if (time > now) break;
    hasMore = times.length === MAX_MISSED_SLOTS;
    if (hasMore) break;
    times.push(time);
  }

  const why = (time: number) =>
    time < daemonStartedAt ? "the daemon was not running" : "the machine was asleep or busy";
  const missed = times.map((time): ScheduleSlot => ({ time, outcome: "missed", message: why(time), goalId: null }));
  const latest = times.at(-1) ?? now;
  const [nextAt = null] = slotsAfter(schedule, now);
  const rest = hasMore ? `, and stands for every slot up to ${toIsoTime(now)}` : "";

  const isOnTime = !hasMore && latest >= daemonStartedAt && now - latest <= GRACE_MS;
  const earlier = missed.slice(0, -1);
  if (isOnTime) return { missed: earlier, current: { time: latest, message: null }, nextAt };

  const late = { time: latest, message: why(latest) + rest };
  if (schedule.missed === "once")
    return { missed: earlier, current: { ...late, message: `late, as ${late.message}` }, nextAt };
  return { missed: [...earlier, { ...late, outcome: "missed", goalId: null }], current: null, nextAt };
}

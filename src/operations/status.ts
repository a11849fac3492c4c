import { spendingToday } from "../budgets/spending.ts";
import { isoTime } from "../config/units.ts";
import { listWorkers } from "../queue/fleet.ts";
import { activePauses } from "../queue/pauses.ts";
import { type OpenStatus, openGoals } from "../queue/read.ts";
import { latestSlots, listSchedules, type Schedule } from "../schedules/records.ts";
import { isDiskFull } from "../store/faults.ts";
import type { Caller } from "./caller.ts";
import { daemonStatus } from "./daemon.ts";
import { obstacleTo } from "./fire.ts";
import { noticeTroubles } from "./notify.ts";
import { awaitsReview } from "./reviewed.ts";
import { viewOf } from "./view.ts";

export type Overview = Awaited<ReturnType<typeof overview>>;

export const MOST_LISTED = 50;
const SKIPS_THAT_NEED_YOU = 3;

/** All that is open, in every project. It never starts the daemon. Only git knows what was merged by hand. */
export async function overview(caller: Caller, { asksGit = true } = {}) {
  const { store, paths } = caller;
  const now = Date.now();
  const open = (status: OpenStatus) => openGoals(store, status, MOST_LISTED);
  const groups = {
    needsYou: open("blocked"),
    ready: open("done"),
    failed: open("failed"),
    running: open("running"),
    waiting: open("queued"),
  };

  const results = groups.ready.goals;
  const isUnreviewed = await Promise.all(results.map((goal) => !asksGit || awaitsReview(caller, goal)));
  const ready = results.filter((_, index) => isUnreviewed[index]);
  groups.ready = { goals: ready, total: groups.ready.total - results.length + ready.length };

  const each = <Value>(take: (group: typeof groups.ready) => Value) =>
    Object.fromEntries(Object.entries(groups).map(([name, group]) => [name, take(group)])) as Record<
      keyof typeof groups,
      Value
    >;

  const daemon = await daemonStatus(caller);
  return {
    daemon,
    workers: daemon.running
      ? listWorkers(store).map(({ slots, ...worker }) => ({ ...worker, concurrency: slots }))
      : [],
    diskFull: isDiskFull(paths.state),
    ...each(({ goals }) => goals.map((goal) => viewOf(store, goal))),
    totals: each(({ total }) => total),
    schedules: await Promise.all(listSchedules(store).map((schedule) => stateOf(caller, schedule))),
    pauses: activePauses(store, now).map(({ provider, until, why }) => ({
      provider,
      resumeAt: isoTime(until),
      why,
    })),
    noticeTroubles: await noticeTroubles(caller),
    today: spendingToday(store),
  };
}

async function stateOf(caller: Caller, schedule: Schedule) {
  const { id, nextAt, pausedWhy, template } = schedule;
  const skip = nextAt === null ? undefined : await standingSkip(caller, schedule);
  const skipping = skip && `skipped ${SKIPS_THAT_NEED_YOU} times in a row: ${skip.message}`;
  return {
    id,
    text: template.text,
    nextRunAt: isoTime(nextAt),
    message: (pausedWhy && `paused, as ${pausedWhy}`) || skipping || null,
    goalId: skip?.goalId ?? null,
  };
}

/** Why a schedule keeps being skipped. A goal that has been dealt with since is no longer a reason. */
async function standingSkip(caller: Caller, schedule: Schedule) {
  const skips = latestSlots(caller.store, schedule.id, SKIPS_THAT_NEED_YOU).filter(
    ({ outcome }) => outcome === "skipped",
  );
  if (skips.length < SKIPS_THAT_NEED_YOU) return undefined;
  return skips[0]?.goalId ? obstacleTo(caller, schedule) : skips[0];
}

import { toIsoTime } from "../../base/units.ts";
import { sumSpendingToday } from "../../state/budgets/spending.ts";
import { listWorkers } from "../../state/queue/fleet.ts";
import { listActivePauses } from "../../state/queue/pauses.ts";
import { listAskingPullRequests } from "../../state/queue/pull-requests.ts";
import { findGoal, listAnsweredGoals, listOpenGoals, type OpenStatus } from "../../state/queue/read.ts";
import { describeTemplate, listLatestSlots, listSchedules, type Schedule } from "../../state/schedules/records.ts";
import { isDiskFull } from "../../state/store/faults.ts";
import { listFailingTargets } from "../admin/notify.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { readDaemonStatus } from "../daemon-client/lifecycle.ts";
import { awaitsReview } from "../results/review-state.ts";
import { findSkipReason } from "../schedules/fire.ts";
import { toGoalView } from "./goal-view.ts";

export type Overview = Awaited<ReturnType<typeof readOverview>>;

export const MAX_LISTED_GOALS = 50;
const SKIPS_BEFORE_WARNING = 3;
/** An answer has nothing to apply, so it leaves the overview by itself. */
const ANSWERS_LISTED_MS = 7 * 86_400_000;

/**
 * Reads everything that is open, in every project. It never starts the daemon. With `checkGit`, results that the user
 * merged or deleted with git are left out.
 */
export async function readOverview(app: App, caller: Caller, { checkGit = true } = {}) {
  const { paths, store } = app;
  const now = Date.now();
  const open = (status: OpenStatus) => listOpenGoals(store, status, MAX_LISTED_GOALS);
  const groups = {
    needsYou: open("blocked"),
    ready: open("done"),
    answered: listAnsweredGoals(store, now - ANSWERS_LISTED_MS, MAX_LISTED_GOALS),
    failed: open("failed"),
    running: open("running"),
    waiting: open("queued"),
  };

  const asking = listAskingPullRequests(store).flatMap((id) => findGoal(store, id) ?? []);
  groups.needsYou = { goals: [...asking, ...groups.needsYou.goals], total: asking.length + groups.needsYou.total };

  const results = groups.ready.goals;
  const isUnreviewed = await Promise.all(results.map((goal) => !checkGit || awaitsReview(app, caller, goal)));
  const ready = results.filter(({ id }, index) => isUnreviewed[index] && !asking.some((goal) => goal.id === id));
  groups.ready = { goals: ready, total: groups.ready.total - results.length + ready.length };

  const mapGroups = <Value>(take: (group: typeof groups.ready) => Value) =>
    Object.fromEntries(Object.entries(groups).map(([name, group]) => [name, take(group)])) as Record<
      keyof typeof groups,
      Value
    >;

  const daemon = await readDaemonStatus(paths);
  return {
    daemon,
    workers: daemon.running
      ? listWorkers(store).map(({ slots, ...worker }) => ({ ...worker, concurrency: slots }))
      : [],
    diskFull: isDiskFull(paths.state),
    ...mapGroups(({ goals }) => goals.map((goal) => toGoalView(store, goal))),
    totals: mapGroups(({ total }) => total),
    schedules: await Promise.all(listSchedules(store).map((schedule) => readScheduleStatus(app, caller, schedule))),
    pauses: listActivePauses(store, now).map(({ provider, until, why }) => ({
      provider,
      resumeAt: toIsoTime(until),
      why,
    })),
    noticeTroubles: await listFailingTargets(app),
    today: sumSpendingToday(store),
  };
}

async function readScheduleStatus(app: App, caller: Caller, schedule: Schedule) {
  const { id, nextAt, pausedWhy, template } = schedule;
  const skip = nextAt === null ? undefined : await findRepeatedSkip(app, caller, schedule);
  const skipping = skip && `skipped ${SKIPS_BEFORE_WARNING} times in a row: ${skip.message}`;
  return {
    id,
    text: describeTemplate(template),
    nextRunAt: toIsoTime(nextAt),
    message: (pausedWhy && `paused, as ${pausedWhy}`) || skipping || null,
    goalId: skip?.goalId ?? null,
  };
}

/**
 * Explains why a schedule keeps being skipped. A goal that the user has dealt with since no longer counts as a reason.
 */
async function findRepeatedSkip(app: App, caller: Caller, schedule: Schedule) {
  const skips = listLatestSlots(app.store, schedule.id, SKIPS_BEFORE_WARNING).filter(
    ({ outcome }) => outcome === "skipped",
  );
  if (skips.length < SKIPS_BEFORE_WARNING) return undefined;
  return skips[0]?.goalId ? findSkipReason(app, caller, schedule) : skips[0];
}

import { errorMessage, nextStepsOf } from "../base/errors.ts";
import type { FormatMessage, NextStep } from "../base/next-step.ts";
import { formatDollars } from "../base/units.ts";
import type { App } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import {
  listSchedules,
  listUnfinishedSlots,
  type Schedule,
  type ScheduledImprove,
  type ScheduleSlot,
  updateSlot,
} from "../state/schedules/records.ts";
import type { KeyStore } from "./key-store.ts";
import type { DaemonLog } from "./log.ts";

/**
 * Runs the evals that measure and improve learnings. The front end passes it in, because the daemon may not import
 * evals.
 */
export type Improve = (
  app: App,
  caller: Caller,
  options: ScheduledImprove & { model?: string },
) => Promise<{
  message: string;
  nextSteps: NextStep[];
  trials: number;
  costUsd: number | null;
  reason: "budget" | "faults" | null;
}>;

type SlotResult = Pick<ScheduleSlot, "outcome" | "message">;

const STOPPED: SlotResult = {
  outcome: "ran",
  message: "The daemon stopped before its end. The evidence so far is kept.",
};

/** Runs scheduled improvement runs, one at a time, alongside the goals. */
export class Improver {
  private readonly deps: {
    app: App;
    caller: Caller;
    keys: KeyStore;
    log: DaemonLog;
    improve?: Improve;
    formatMessage: FormatMessage;
  };
  private running?: { scheduleId: number; removed: AbortController; ended: Promise<void> };

  constructor(deps: Improver["deps"]) {
    this.deps = deps;
  }

  wake(): void {
    const { app, caller, log } = this.deps;
    if (caller.signal.aborted) return;

    const { store } = app;
    const slots = listUnfinishedSlots(store);
    if (this.running) {
      if (!slots.some(({ scheduleId }) => scheduleId === this.running?.scheduleId)) this.running.removed.abort();
      return;
    }

    // A run that an earlier daemon left unfinished is not repeated, because that would spend its budget twice.
    for (const slot of slots.filter(({ outcome }) => outcome === "running")) updateSlot(store, { ...slot, ...STOPPED });

    const slot = slots.find(({ outcome }) => outcome === "queued");
    const schedule = slot && listSchedules(store).find(({ id }) => id === slot.scheduleId);
    if (!slot || !schedule) return;

    updateSlot(store, { ...slot, outcome: "running" });
    const removed = new AbortController();
    const ended = this.run(schedule, AbortSignal.any([caller.signal, removed.signal]))
      .then((outcome) => updateSlot(store, { ...slot, ...outcome }))
      .finally(() => {
        this.running = undefined;
      })
      .then(() => this.wake())
      .catch((error: unknown) => log(`schedule ${schedule.id} is held up: ${error}`));
    this.running = { scheduleId: schedule.id, removed, ended };
  }

  /** Waits for the current run, which the caller's signal has already aborted. */
  async stop(): Promise<void> {
    await this.running?.ended;
  }

  private async run({ project, template }: Schedule, signal: AbortSignal): Promise<SlotResult> {
    const { app, caller, keys, improve, formatMessage } = this.deps;

    try {
      if (!improve || !template.improve) throw new Error("This daemon cannot run scheduled improvements.");

      const { loadGoalConfig } = await import("../operations/goals/goal-config.ts");
      const scheduleCaller = { folder: project, env: template.env, warn: caller.warn, signal };
      const config = await loadGoalConfig(app.paths, scheduleCaller, project, template.request);
      const env = { ...template.env, ...(await keys.resolve({ ...config, handover: template.handover })) };
      const { model } = template.request;
      const { message, nextSteps, trials, costUsd, reason } = await improve(
        app,
        { ...scheduleCaller, env },
        { ...template.improve, model },
      );

      const spent = trials ? ` ${trials} trials${costUsd === null ? "" : `, ${formatDollars(costUsd)}`}.` : "";
      return { outcome: reason === "faults" ? "skipped" : "ran", message: formatMessage(message + spent, nextSteps) };
    } catch (error) {
      return signal.aborted
        ? STOPPED
        : { outcome: "skipped", message: formatMessage(errorMessage(error), nextStepsOf(error)) };
    }
  }
}

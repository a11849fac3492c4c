import { formatDollars } from "../config/units.ts";
import { messageOf } from "../config/user-error.ts";
import type { Caller } from "../operations/caller.ts";
import {
  type Improvement,
  listSchedules,
  type Schedule,
  type Slot,
  settleSlot,
  unfinishedSlots,
} from "../schedules/records.ts";
import type { Keys } from "./keys.ts";
import type { Log } from "./log.ts";

/** Handed to the daemon, since the evals start daemons themselves. */
export type Improve = (
  caller: Caller,
  options: Improvement & { model?: string },
) => Promise<{ message: string; trials: number; costUsd: number | null; reason: "budget" | "faults" | null }>;

type Outcome = Pick<Slot, "outcome" | "message">;

const STOPPED: Outcome = { outcome: "ran", message: "The daemon stopped before its end. The evidence so far is kept." };

/** Runs the slots of `goal improve --schedule`, one at a time and beside the goals. */
export class Improver {
  private readonly around: { caller: Caller; keys: Keys; log: Log; improve?: Improve };
  private running?: { scheduleId: number; removed: AbortController; ended: Promise<void> };

  constructor(around: Improver["around"]) {
    this.around = around;
  }

  wake(): void {
    const { caller, log } = this.around;
    if (caller.signal.aborted) return;

    const { store } = caller;
    const slots = unfinishedSlots(store);
    if (this.running) {
      if (!slots.some(({ scheduleId }) => scheduleId === this.running?.scheduleId)) this.running.removed.abort();
      return;
    }

    // Running one of these again would spend its budget twice.
    for (const slot of slots.filter(({ outcome }) => outcome === "running")) settleSlot(store, { ...slot, ...STOPPED });

    const slot = slots.find(({ outcome }) => outcome === "queued");
    const schedule = slot && listSchedules(store).find(({ id }) => id === slot.scheduleId);
    if (!slot || !schedule) return;

    settleSlot(store, { ...slot, outcome: "running" });
    const removed = new AbortController();
    const ended = this.run(schedule, AbortSignal.any([caller.signal, removed.signal]))
      .then((outcome) => settleSlot(store, { ...slot, ...outcome }))
      .finally(() => {
        this.running = undefined;
      })
      .then(() => this.wake())
      .catch((error: unknown) => log(`schedule ${schedule.id} is held up: ${error}`));
    this.running = { scheduleId: schedule.id, removed, ended };
  }

  /** The caller's signal has told the run to end. */
  async stop(): Promise<void> {
    await this.running?.ended;
  }

  private async run({ project, template }: Schedule, signal: AbortSignal): Promise<Outcome> {
    const { caller, keys, improve } = this.around;
    const { paths, store, warn } = caller;
    try {
      if (!improve || !template.improve) throw new Error("This daemon cannot run `goal improve`.");

      const { circumstancesOf } = await import("../operations/circumstances.ts");
      const maker = { folder: project, env: template.env, paths, store, warn, signal };
      const circumstances = await circumstancesOf(maker, project, template.request);
      const env = { ...template.env, ...(await keys.for({ ...circumstances, handover: template.handover })) };
      const { model } = template.request;
      const { message, trials, costUsd, reason } = await improve({ ...maker, env }, { ...template.improve, model });

      const spent = trials ? ` ${trials} trials${costUsd === null ? "" : `, ${formatDollars(costUsd)}`}.` : "";
      return { outcome: reason === "faults" ? "skipped" : "ran", message: message + spent };
    } catch (error) {
      return signal.aborted ? STOPPED : { outcome: "skipped", message: messageOf(error) };
    }
  }
}

import type { App } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import { findEarliestSlot } from "../state/schedules/records.ts";
import { Alarm } from "./alarm.ts";
import type { DaemonLog } from "./log.ts";

const RETRY_MS = 5000;

/** Fires the schedules that are due, then sets an alarm for the next one. Passes never overlap. */
export class Scheduler {
  private readonly alarm = new Alarm(() => this.wake());
  private readonly startedAt = Date.now();
  private readonly deps: { app: App; caller: Caller; log: DaemonLog; onQueued(): void; onPassFinished(): void };
  private passes = Promise.resolve();
  private isStopping = false;

  constructor(deps: Scheduler["deps"]) {
    this.deps = deps;
  }

  wake(): void {
    this.passes = this.passes
      .then(() => this.pass())
      .catch((error: unknown) => {
        this.deps.log(`schedules are held up: ${error}`);
        this.alarm.set(Date.now() + RETRY_MS);
      });
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    await this.passes;
    this.alarm.set(null);
  }

  private async pass(): Promise<void> {
    const { app, caller, onQueued, onPassFinished } = this.deps;
    if (this.isStopping) return;

    if (findEarliestSlot(app.store) !== null) {
      const { fireDueSchedules } = await import("../operations/schedules/fire.ts");
      if (await fireDueSchedules(app, caller, this.startedAt)) onQueued();
    }
    onPassFinished();
    this.alarm.set(findEarliestSlot(app.store));
  }
}

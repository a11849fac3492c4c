import { statSync, writeFileSync } from "node:fs";
import { loadUserSettings } from "../base/config/settings.ts";
import { errorMessage } from "../base/errors.ts";
import { sweepStampFile } from "../base/paths.ts";
import { MAX_TIMER_MS } from "../base/units.ts";
import type { App } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import { findOldestActivitySince } from "../state/queue/retention.ts";

const MIN_INTERVAL_MS = 1000;
const MAX_INTERVAL_MS = 86_400_000;

/**
 * Removes the data of goals that are older than `retention`. It runs at most once a day, or once per `retention` if
 * that is shorter. It does not poll: an idle daemon has at most one timer, set for when the next goal expires.
 */
export class Sweeper {
  private readonly app: App;
  private readonly caller: Caller;
  private sweeping?: Promise<void>;
  private timer?: NodeJS.Timeout;

  constructor(app: App, caller: Caller) {
    this.app = app;
    this.caller = caller;
  }

  wake(): void {
    if (this.caller.signal.aborted) return;

    this.sweeping ??= this.sweepIfDue()
      .catch((error: unknown) => this.caller.warn(`old goals were not cleared up: ${errorMessage(error)}`))
      .finally(() => {
        this.sweeping = undefined;
      });
  }

  /** Waits for the current sweep, which the caller's signal has already aborted. */
  async stop(): Promise<void> {
    await this.sweeping;
    clearTimeout(this.timer);
  }

  private async sweepIfDue(): Promise<void> {
    const { paths, store } = this.app;
    const { warn } = this.caller;
    const settings = await loadUserSettings(paths);
    const interval = Math.min(Math.max(settings.retention, MIN_INTERVAL_MS), MAX_INTERVAL_MS);
    const startedAt = Date.now();

    const last = statSync(sweepStampFile(paths), { throwIfNoEntry: false })?.mtimeMs;
    if (last !== undefined && Math.abs(startedAt - last) < interval) return this.wakeAt(last + interval);

    // The time is recorded first, so that a sweep that fails is not repeated after every goal.
    writeFileSync(sweepStampFile(paths), `${new Date().toISOString()}\n`, { mode: 0o600 });
    // A new state folder has nothing to remove.
    if (last === undefined) return this.wakeAt(startedAt + interval);

    const { collectGarbageInBackground } = await import("../operations/admin/gc.ts");
    const swept = await collectGarbageInBackground(this.app, this.caller, settings);
    if (!swept) return this.wakeAt(startedAt + interval);
    if (swept.pruned.length) warn(`removed the logs and changes of goals past retention: ${swept.pruned.join(", ")}`);

    const oldest = findOldestActivitySince(store, startedAt - settings.retention);
    if (oldest !== null) this.wakeAt(Math.max(oldest + settings.retention + 1, startedAt + interval));
  }

  private wakeAt(time: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.wake(), Math.min(time - Date.now(), MAX_TIMER_MS)).unref();
  }
}

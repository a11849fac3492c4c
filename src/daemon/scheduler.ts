import type { App } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import { findEarliestSlot } from "../state/schedules/records.ts";
import { createPassLoop, type PassLoop } from "./alarm.ts";
import type { KeyStore } from "./key-store.ts";
import type { DaemonLog } from "./log.ts";

const RETRY_MS = 5000;

interface SchedulerDeps {
  app: App;
  caller: Caller;
  keys: KeyStore;
  log: DaemonLog;
  onQueued(): void;
  onPassFinished(): void;
}

/** Fires the schedules that are due, and wakes again for the next one. */
export function createScheduler({ app, caller, keys, log, onQueued, onPassFinished }: SchedulerDeps): PassLoop {
  const startedAt = Date.now();

  async function pass(): Promise<number | null> {
    if (caller.signal.aborted) return null;
    if (findEarliestSlot(app.store) !== null) {
      const { fireDueSchedules } = await import("../operations/schedules/fire.ts");
      const getRemoteLogin = (handover: string) => keys.resolveRemote(handover);
      if (await fireDueSchedules(app, caller, { startedAt, getRemoteLogin })) onQueued();
    }
    onPassFinished();
    return findEarliestSlot(app.store);
  }
  return createPassLoop(pass, RETRY_MS, (error) => log(`schedules are held up: ${error}`));
}

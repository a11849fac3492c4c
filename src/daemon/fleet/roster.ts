import { type FleetWorker, saveWorkers } from "../../state/queue/fleet.ts";
import type { Store } from "../../state/store/store.ts";
import { WORKER_HEARTBEAT_MS } from "./protocol.ts";

/** Longer than the broker needs to redeliver a dead worker's tickets, so that redelivery happens first. */
const MAX_SILENCE_MS = 4 * WORKER_HEARTBEAT_MS;

/** The workers that have sent a heartbeat recently. */
export class WorkerRoster {
  private readonly lastSeen = new Map<string, { worker: FleetWorker; time: number }>();
  private lastCheckedAt = performance.now();
  private saved = "";
  private readonly store: Store;

  constructor(store: Store) {
    this.store = store;
  }

  private get workers(): FleetWorker[] {
    return [...this.lastSeen.values()].map(({ worker }) => worker);
  }

  /** The workers that accept new tasks. */
  get available(): FleetWorker[] {
    return this.workers.filter(({ draining }) => !draining);
  }

  canTake(label: string | undefined): boolean {
    return this.available.some(({ labels }) => !label || labels.includes(label));
  }

  /** Returns whether the worker is new. */
  recordHeartbeat(worker: FleetWorker): boolean {
    const isNew = !this.lastSeen.has(worker.id);
    this.lastSeen.set(worker.id, { worker, time: performance.now() });
    return isNew;
  }

  /** Returns the ids of the workers whose heartbeats have stopped. Call it once per heartbeat interval. */
  findSilent(): string[] {
    // If the daemon itself was paused, the workers' heartbeats are still waiting to be read.
    const now = performance.now();
    if (now - this.lastCheckedAt > 2 * WORKER_HEARTBEAT_MS) {
      for (const entry of this.lastSeen.values()) entry.time = now;
    }
    this.lastCheckedAt = now;

    return [...this.lastSeen].filter(([, { time }]) => now - time > MAX_SILENCE_MS).map(([id]) => id);
  }

  remove(id: string): void {
    this.lastSeen.delete(id);
  }

  clear(): void {
    this.lastSeen.clear();
    this.save();
  }

  /** Writes only when the roster has changed, so an idle fleet causes no disk writes. */
  save(): void {
    const text = JSON.stringify(this.workers);
    if (text !== this.saved) saveWorkers(this.store, this.workers);
    this.saved = text;
  }
}

import { type FleetWorker, saveWorkers } from "../../state/queue/fleet.ts";
import type { Store } from "../../state/store/store.ts";
import { WORKER_HEARTBEAT_MS } from "./protocol.ts";

/** Long enough for the engine's own takeover to come first. */
const MAX_SILENCE_MS = 4 * WORKER_HEARTBEAT_MS;

/** The workers that have been heard from of late. */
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

  /** Those that take new tasks. */
  get available(): FleetWorker[] {
    return this.workers.filter(({ draining }) => !draining);
  }

  canTake(label: string | undefined): boolean {
    return this.available.some(({ labels }) => !label || labels.includes(label));
  }

  /** Says whether it is new. */
  recordHeartbeat(worker: FleetWorker): boolean {
    const isNew = !this.lastSeen.has(worker.id);
    this.lastSeen.set(worker.id, { worker, time: performance.now() });
    return isNew;
  }

  /** Call it once a beat. */
  findSilent(): string[] {
    // If it is the daemon that stood still, the workers' beats are waiting to be read.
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

  /** Only a change is written, so an idle fleet costs the disk nothing. */
  save(): void {
    const text = JSON.stringify(this.workers);
    if (text !== this.saved) saveWorkers(this.store, this.workers);
    this.saved = text;
  }
}

import { type FleetWorker, saveWorkers } from "../queue/fleet.ts";
import type { Store } from "../store/store.ts";
import { BEAT_MS } from "./protocol.ts";

/** Long enough for the engine's own takeover to come first. */
const SILENCE_MS = 4 * BEAT_MS;

/** The workers that have been heard from of late. */
export class Roster {
  private readonly heard = new Map<string, { worker: FleetWorker; time: number }>();
  private lookedAt = performance.now();
  private saved = "";
  private readonly store: Store;

  constructor(store: Store) {
    this.store = store;
  }

  private get workers(): FleetWorker[] {
    return [...this.heard.values()].map(({ worker }) => worker);
  }

  /** Those that take new tasks. */
  get available(): FleetWorker[] {
    return this.workers.filter(({ draining }) => !draining);
  }

  canTake(label: string | undefined): boolean {
    return this.available.some(({ labels }) => !label || labels.includes(label));
  }

  /** Says whether it is new. */
  hear(worker: FleetWorker): boolean {
    const isNew = !this.heard.has(worker.id);
    this.heard.set(worker.id, { worker, time: performance.now() });
    return isNew;
  }

  /** Call it once a beat. */
  silent(): string[] {
    // If it is the daemon that stood still, the workers' beats are waiting to be read.
    const now = performance.now();
    if (now - this.lookedAt > 2 * BEAT_MS) {
      for (const entry of this.heard.values()) entry.time = now;
    }
    this.lookedAt = now;

    return [...this.heard].filter(([, { time }]) => now - time > SILENCE_MS).map(([id]) => id);
  }

  remove(id: string): void {
    this.heard.delete(id);
  }

  clear(): void {
    this.heard.clear();
    this.save();
  }

  /** Only a change is written, so an idle fleet costs the disk nothing. */
  save(): void {
    const text = JSON.stringify(this.workers);
    if (text !== this.saved) saveWorkers(this.store, this.workers);
    this.saved = text;
  }
}

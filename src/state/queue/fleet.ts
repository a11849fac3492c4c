import type { Store } from "../store/store.ts";
import { READY, setStatus } from "./status.ts";

export interface FleetWorker {
  id: string;
  name: string;
  version: string;
  labels: string[];
  /** How many tasks the worker runs at once. */
  slots: number;
  busy: number;
  draining: boolean;
}

/** Stores the daemon's list of connected workers, so that other processes can show it. */
export function saveWorkers(store: Store, workers: FleetWorker[]): void {
  store.write(() => {
    store.sql("DELETE FROM fleet_workers").run();
    for (const worker of workers)
      store.sql("INSERT INTO fleet_workers VALUES (?, ?)").run(worker.id, JSON.stringify(worker));
  });
}

export const listWorkers = (store: Store): FleetWorker[] =>
  store
    .sql<{ worker: string }>("SELECT worker FROM fleet_workers")
    .all()
    .map(({ worker }) => JSON.parse(worker));

/** Queues the goals that were waiting for a worker with these labels. Returns whether there were any. */
export function releaseGoalsForWorker(store: Store, labels: string[]): boolean {
  const waiting = () =>
    store
      .sql<{ id: number; label: string | null }>(
        "SELECT id, spec ->> '$.request.label' AS label FROM goals WHERE resume_at IS NOT NULL AND reason = 'no_worker'",
      )
      .all()
      .filter(({ label }) => !label || labels.includes(label));
  if (!waiting().length) return false;

  store.write(() => {
    for (const { id } of waiting()) setStatus(store, id, READY);
  });
  return true;
}

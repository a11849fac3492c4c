import { setTimeout as delay } from "node:timers/promises";
import type { Paths } from "../config/paths.ts";
import { claim } from "../queue/claim.ts";
import type { Goal } from "../queue/goal.ts";
import { holds, release } from "../queue/lease.ts";
import type { Store } from "../store/store.ts";
import type { Keys } from "./keys.ts";

interface Worker {
  goal: Goal;
  controller: AbortController;
  finished: Promise<void>;
}

export interface Surroundings {
  store: Store;
  paths: Paths;
  keys: Keys;
  concurrency(): number;
  announce(goalId: number): void;
}

const RETRY_MS = 2000;

/** Runs goals, up to the limit at once. It does nothing until it is woken. */
export class Workers {
  private readonly working = new Set<Worker>();
  private readonly around: Surroundings;
  private isStopping = false;

  constructor(around: Surroundings) {
    this.around = around;
  }

  /** Brings what runs in line with the store: drops goals that were taken away, and takes new ones. */
  wake(): void {
    const { store, concurrency } = this.around;
    try {
      for (const { goal, controller } of this.working) if (!holds(store, goal)) controller.abort();

      while (!this.isStopping && this.working.size < concurrency()) {
        const goal = claim(store);
        if (!goal) break;
        this.start(goal);
      }
    } catch (error) {
      console.error("The queue could not be read or written:", error);
      setTimeout(() => this.wake(), RETRY_MS).unref();
    }
  }

  /** Ends every running goal's processes and gives the goals back to the queue. */
  async stop(): Promise<void> {
    this.isStopping = true;
    for (const { controller } of this.working) controller.abort();
    await Promise.all([...this.working].map(({ finished }) => finished));
  }

  private start(goal: Goal): void {
    const controller = new AbortController();
    const finished = this.work(goal, controller.signal).finally(() => {
      this.working.delete(worker);
      this.around.announce(goal.id);
      this.wake();
    });
    const worker = { goal, controller, finished };
    this.working.add(worker);
  }

  private async work(goal: Goal, signal: AbortSignal): Promise<void> {
    const { store, paths, keys, announce } = this.around;
    try {
      // Loaded with the first goal, so that the daemon starts quickly and idles small.
      const { coordinate } = await import("../coordinator/coordinate.ts");
      await coordinate({ goal, store, paths, secrets: keys.for(goal.spec), signal, announce: () => announce(goal.id) });
      if (!holds(store, goal)) keys.forget(goal.spec);
    } catch (error) {
      console.error(`Goal ${goal.id} could not be recorded:`, error);
      await delay(RETRY_MS);
    }
    await this.giveBack(goal);
  }

  /** On a full disk this has to wait for room. If the daemon stops first, the next one does it. */
  private async giveBack(goal: Goal): Promise<void> {
    try {
      release(this.around.store, goal);
    } catch {
      if (!this.isStopping) await delay(RETRY_MS).then(() => this.giveBack(goal));
    }
  }
}

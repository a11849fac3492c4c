import { setImmediate } from "node:timers/promises";
import type { Paths } from "../config/paths.ts";
import { UserError } from "../config/user-error.ts";
import type { Extensions } from "../extensions/public.ts";
import { move } from "../queue/chains.ts";
import { claim, nextChangeAt } from "../queue/claim.ts";
import type { Goal } from "../queue/goal.ts";
import { expire, fenced, HEARTBEAT_MS, holds } from "../queue/lease.ts";
import { findGoal } from "../queue/read.ts";
import { isDiskFull } from "../store/faults.ts";
import type { Store } from "../store/store.ts";
import type { Spares } from "../workspace/spares.ts";
import { Alarm } from "./alarm.ts";
import type { Fleet } from "./fleet.ts";
import type { Keys } from "./keys.ts";
import type { Log } from "./log.ts";

interface Worker {
  goal: Goal;
  controller: AbortController;
  finished: Promise<void>;
}

export interface Surroundings {
  store: Store;
  paths: Paths;
  keys: Keys;
  fleet: Fleet;
  spares: Spares;
  extensions: Extensions;
  log: Log;
  concurrency(): number;
  /** The one goal that it may take. */
  only?(): number;
  /** There is news of this goal. */
  announce(goalId: number): void;
  /** A worker has left a goal, which can move other goals and schedules. */
  settled(): void;
}

/** Runs goals, up to the limit at once. With nothing running or paused, it does nothing until it is woken. */
export class Workers {
  private readonly working = new Set<Worker>();
  private readonly alarm = new Alarm(() => this.wake());
  private readonly around: Surroundings;
  private isStopping = false;

  constructor(around: Surroundings) {
    this.around = around;
  }

  /** Brings what runs in line with the store: drops goals that were taken away, and takes new ones. */
  wake(): void {
    const { store, paths, concurrency, log } = this.around;
    if (this.isStopping) return;

    const soon = Date.now() + HEARTBEAT_MS;
    try {
      for (const { goal, controller } of this.working) if (!holds(store, goal)) controller.abort();
      if (isDiskFull(paths.state)) {
        void this.around.spares.clear();
        throw new Error("the disk is full");
      }
      const alive = [...this.working].map(({ goal }) => goal);
      // A goal may now be blocked, and whoever waits for it has to hear.
      if (expire(store, Date.now(), alive)) this.around.settled();

      while (this.working.size < concurrency()) {
        const goal = claim(store, Date.now(), this.around.only?.());
        if (!goal) break;
        this.start(goal);
      }

      // What is due already waits for a free worker, and that wakes this anyway.
      const next = nextChangeAt(store);
      this.alarm.set(next !== null && next <= Date.now() ? soon : next);
    } catch (error) {
      log(`the queue is held up: ${error}`);
      this.alarm.set(soon);
    }
  }

  /** Ends every running goal's processes and gives the goals back to the queue. */
  async stop(): Promise<void> {
    this.isStopping = true;
    this.alarm.set(null);
    for (const { controller } of this.working) controller.abort();
    await Promise.all([...this.working].map(({ finished }) => finished));
  }

  private start(goal: Goal): void {
    const { log, settled } = this.around;
    const controller = new AbortController();
    const finished = this.work(goal, controller.signal)
      // Its lease runs out, and the goal goes on from its last checkpoint.
      .catch((error: unknown) => log(`goal ${goal.id} could not be recorded: ${error}`))
      .finally(() => {
        this.working.delete(worker);
        this.wake();
        settled();
      });
    const worker = { goal, controller, finished };
    this.working.add(worker);
  }

  private async work(goal: Goal, signal: AbortSignal): Promise<void> {
    const { store, paths, keys, spares, extensions, announce, log } = this.around;
    // The command that woke the daemon gets its answer first.
    await setImmediate();
    // Loaded with the first goal, so that the daemon starts quickly and idles small.
    const { coordinate } = await import("../coordinator/coordinate.ts");

    try {
      const secrets = await keys.for(goal.spec);
      const fleet = await this.around.fleet.port();
      await coordinate({
        goal,
        store,
        paths,
        secrets,
        fleet,
        spares,
        extensions,
        signal,
        log,
        announce: () => announce(goal.id),
      });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const message = `${error.message} Then: goal retry ${goal.id}`;
      fenced(store, goal, goal.elapsedMs, () =>
        move(store, goal.id, { status: "blocked", reason: "credentials", message }),
      );
    }

    const left = findGoal(store, goal.id) ?? goal;
    log(`goal ${goal.id}: ${left.status}${left.reason ? ` (${left.reason})` : ""}`);
  }
}

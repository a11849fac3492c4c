import { setImmediate } from "node:timers/promises";
import { UserError } from "../base/errors.ts";
import type { Extensions } from "../base/extensions/public.ts";
import { type FormatMessage, nextStep } from "../base/next-step.ts";
import type { Paths } from "../base/paths.ts";
import { moveGoal } from "../state/queue/chains.ts";
import { claimGoal, findNextQueueChange } from "../state/queue/claim.ts";
import type { Goal } from "../state/queue/goal.ts";
import { expireLeases, HEARTBEAT_MS, holdsLease, writeUnderLease } from "../state/queue/lease.ts";
import { findGoal } from "../state/queue/read.ts";
import { isDiskFull } from "../state/store/faults.ts";
import type { Store } from "../state/store/store.ts";
import type { Spares } from "../workspace/spares.ts";
import { Alarm } from "./alarm.ts";
import type { Fleet } from "./fleet/fleet.ts";
import type { KeyStore } from "./key-store.ts";
import type { DaemonLog } from "./log.ts";

interface Runner {
  goal: Goal;
  controller: AbortController;
  finished: Promise<void>;
}

export interface RunnerPoolDeps {
  store: Store;
  paths: Paths;
  keys: KeyStore;
  fleet: Fleet;
  spares: Spares;
  extensions: Extensions;
  log: DaemonLog;
  formatMessage: FormatMessage;
  concurrency(): number;
  /** The one goal that it may take. */
  only?(): number;
  /** There is news of this goal. */
  announce(goalId: number): void;
  /** A worker has left a goal, which can move other goals and schedules. */
  settled(): void;
}

/** Runs goals, up to the limit at once. With nothing running or paused, it does nothing until it is woken. */
export class RunnerPool {
  private readonly runners = new Set<Runner>();
  private readonly alarm = new Alarm(() => this.wake());
  private readonly deps: RunnerPoolDeps;
  private isStopping = false;

  constructor(deps: RunnerPoolDeps) {
    this.deps = deps;
  }

  /** Brings what runs in line with the store: drops goals that were taken away, and takes new ones. */
  wake(): void {
    const { store, paths, concurrency, log } = this.deps;
    if (this.isStopping) return;

    const soon = Date.now() + HEARTBEAT_MS;
    try {
      for (const { goal, controller } of this.runners) if (!holdsLease(store, goal)) controller.abort();
      if (isDiskFull(paths.state)) {
        void this.deps.spares.clear();
        throw new Error("the disk is full");
      }
      const alive = [...this.runners].map(({ goal }) => goal);
      // A goal may now be blocked, and whoever waits for it has to hear.
      if (expireLeases(store, Date.now(), alive)) this.deps.settled();

      while (this.runners.size < concurrency()) {
        const goal = claimGoal(store, Date.now(), this.deps.only?.());
        if (!goal) break;
        this.start(goal);
      }

      // What is due already waits for a free worker, and that wakes this anyway.
      const next = findNextQueueChange(store);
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
    for (const { controller } of this.runners) controller.abort();
    await Promise.all([...this.runners].map(({ finished }) => finished));
  }

  private start(goal: Goal): void {
    const { log, settled } = this.deps;
    const controller = new AbortController();
    const finished = this.runGoal(goal, controller.signal)
      // Its lease runs out, and the goal goes on from its last checkpoint.
      .catch((error: unknown) => log(`goal ${goal.id} could not be recorded: ${error}`))
      .finally(() => {
        this.runners.delete(runner);
        this.wake();
        settled();
      });
    const runner = { goal, controller, finished };
    this.runners.add(runner);
  }

  private async runGoal(goal: Goal, signal: AbortSignal): Promise<void> {
    const { store, paths, keys, spares, extensions, announce, log, formatMessage } = this.deps;
    // The command that woke the daemon gets its answer first.
    await setImmediate();
    // Loaded with the first goal, so that the daemon starts quickly and idles small.
    const { coordinate } = await import("../coordinator/coordinate.ts");

    try {
      const secrets = await keys.resolve(goal.spec);
      const createRemote = await this.deps.fleet.createRemoteFactory();
      await coordinate({
        goal,
        store,
        paths,
        secrets,
        createRemote,
        formatMessage,
        spares,
        extensions,
        signal,
        log,
        announce: () => announce(goal.id),
      });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const { message } = error;
      const nextSteps = [...error.nextSteps, nextStep("Then", "retry", goal.id)];
      writeUnderLease(store, goal, goal.elapsedMs, () =>
        moveGoal(store, goal.id, { status: "blocked", reason: "credentials", message, nextSteps }),
      );
    }

    const latest = findGoal(store, goal.id) ?? goal;
    log(`goal ${goal.id}: ${latest.status}${latest.reason ? ` (${latest.reason})` : ""}`);
  }
}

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
import type { SpareFolders } from "../workspace/reuse/spares.ts";
import { Alarm } from "./alarm.ts";
import type { Fleet } from "./fleet/fleet.ts";
import type { KeyStore } from "./key-store.ts";
import type { DaemonLog } from "./log.ts";

interface Runner {
  goal: Goal;
  controller: AbortController;
  finished: Promise<void>;
}

interface RunnerPoolDeps {
  store: Store;
  paths: Paths;
  keys: KeyStore;
  fleet: Fleet;
  spares: SpareFolders;
  extensions: Extensions;
  log: DaemonLog;
  formatMessage: FormatMessage;
  concurrency(): number;
  /** Returns the id of the only goal that may be claimed. */
  only?(): number;
  /** Called when a goal has new events. */
  announce(goalId: number): void;
  /** Called when a goal stops running, which can affect other goals and schedules. */
  onQueueChange(): void;
}

/**
 * Claims goals from the queue and runs up to `concurrency` at once. When idle, it does nothing until `wake` is called.
 */
export class RunnerPool {
  private readonly runners = new Set<Runner>();
  private readonly alarm = new Alarm(() => this.wake());
  private readonly deps: RunnerPoolDeps;
  private isStopping = false;

  constructor(deps: RunnerPoolDeps) {
    this.deps = deps;
  }

  /** Aborts the runners that have lost their lease, and claims goals for the free slots. */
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
      // An expired lease can block a goal, and the clients that wait for the goal must be told.
      if (expireLeases(store, Date.now(), alive)) this.deps.onQueueChange();

      while (this.runners.size < concurrency()) {
        const goal = claimGoal(store, Date.now(), this.deps.only?.());
        if (!goal) break;
        this.start(goal);
      }

      // A goal that is already due is waiting for a free runner, and the pool wakes anyway when a runner finishes.
      const next = findNextQueueChange(store);
      this.alarm.set(next !== null && next <= Date.now() ? soon : next);
    } catch (error) {
      log(`the queue is held up: ${error}`);
      this.alarm.set(soon);
    }
  }

  /** Stops the processes of every running goal, and puts the goals back in the queue. */
  async stop(): Promise<void> {
    this.isStopping = true;
    this.alarm.set(null);
    for (const { controller } of this.runners) controller.abort();
    await Promise.all([...this.runners].map(({ finished }) => finished));
  }

  private start(goal: Goal): void {
    const { log, onQueueChange } = this.deps;
    const controller = new AbortController();
    const finished = this.runGoal(goal, controller.signal)
      // The goal's lease then expires, and the goal resumes from its last checkpoint.
      .catch((error: unknown) => log(`goal ${goal.id} could not be recorded: ${error}`))
      .finally(() => {
        this.runners.delete(runner);
        this.wake();
        onQueueChange();
      });
    const runner = { goal, controller, finished };
    this.runners.add(runner);
  }

  private async runGoal(goal: Goal, signal: AbortSignal): Promise<void> {
    const { store, paths, keys, spares, extensions, announce, log, formatMessage } = this.deps;
    // Let the daemon first answer the client that woke it.
    await setImmediate();
    // The coordinator is loaded with the first goal, so that the daemon starts quickly and uses little memory when
    // idle.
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

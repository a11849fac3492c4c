import type { Environment } from "../../base/config/environment.ts";
import type { Extensions } from "../../base/extensions/public.ts";
import type { Paths } from "../../base/paths.ts";
import { findSecretsInGoalCommands } from "../../base/secrets/command.ts";
import type { SharedCap } from "../../state/budgets/budget.ts";
import { GoalClock } from "../../state/budgets/clock.ts";
import { type Checkpoints, openCheckpoints } from "../../state/queue/checkpoints.ts";
import type { Goal } from "../../state/queue/goal.ts";
import { HEARTBEAT_MS, saveResult, writeUnderLease } from "../../state/queue/lease.ts";
import { EMPTY_RESULT, type GoalResult } from "../../state/queue/result.ts";
import { isDiskFull } from "../../state/store/faults.ts";
import type { Store } from "../../state/store/store.ts";
import type { Event } from "../../state/trace/event.ts";
import { appendEvent } from "../../state/trace/log.ts";
import { createExtensibleRedactor, type Redact } from "../../state/trace/redact.ts";
import type { Spares } from "../../workspace/spares.ts";
import type { RemoteExecution } from "./remote.ts";

/** What the daemon hands over with a goal. */
export interface LeasedGoal {
  goal: Goal;
  store: Store;
  paths: Paths;
  secrets: Environment;
  /** From the program that runs the daemon, if one does. */
  extensions: Extensions;
  /** Set when attempts and checks are to run on other machines. */
  fleet?(assignment: LeasedGoal, records: GoalWriter): RemoteExecution;
  spares?: Spares;
  /** In place of the daily cap. */
  cap?: SharedCap;
  signal: AbortSignal;
  /** Tells whoever follows the goal that there is news. */
  announce(): void;
  log(text: string): void;
}

/** The ways in which a running goal writes to the store. All are fenced by its lease, and free of its secrets. */
export interface GoalWriter {
  clock: GoalClock;
  redact: Redact;
  /** Has `redact` mask these from now on. */
  addSecrets(values: string[]): void;
  write<Result>(work: () => Result): Result;
  record(event: Event): void;
  checkpoints<Step>(key: string): Checkpoints<Step>;
  /** Updates what `show` says of the goal. */
  updateResult(changes: Partial<GoalResult>): void;
  result(): GoalResult;
  close(): void;
}

export function openGoalWriter({ goal, store, paths, secrets, announce }: LeasedGoal): GoalWriter {
  const clock = new GoalClock(goal, goal.spec.limits.timeout);
  const { redact, addSecrets } = createExtensibleRedactor(secrets);
  addSecrets(findSecretsInGoalCommands(goal.spec));
  let result = goal.result ?? EMPTY_RESULT;

  const write = <Result>(work: () => Result) => {
    // What was seen on a full disk, such as a failing check, is not worth keeping.
    if (isDiskFull(paths.state)) throw new Error("No space left on device");
    return writeUnderLease(store, goal, clock.elapsedMs, work);
  };
  const heartbeat = setInterval(() => {
    try {
      write(() => {});
    } catch {
      // The goal's next real write meets the same fault, and deals with it.
    }
  }, HEARTBEAT_MS);

  return {
    clock,
    redact,
    addSecrets,
    write,
    record(event) {
      // Nothing is resumed from an event, and the next checkpoint syncs it.
      store.unsynced(() => write(() => appendEvent(store, goal.id, redact(event))));
      announce();
    },
    checkpoints: (key) => openCheckpoints(store, goal.id, key, write),
    updateResult(changes) {
      result = { ...result, ...redact(changes), ...(changes.branch && { branch: changes.branch }) };
      write(() => saveResult(store, goal.id, result));
    },
    result: () => result,
    close() {
      clearInterval(heartbeat);
      clock.stop();
    },
  };
}

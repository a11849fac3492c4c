import type { OpenCheckpoints } from "../../attempt/checkpoint-table.ts";
import { findSecretsInGoalCommands } from "../../base/secrets/command.ts";
import { GoalClock } from "../../state/budgets/clock.ts";
import { openCheckpoints } from "../../state/queue/checkpoints.ts";
import { HEARTBEAT_MS, saveResult, writeUnderLease } from "../../state/queue/lease.ts";
import { EMPTY_RESULT, type GoalResult } from "../../state/queue/result.ts";
import { listGoalsSharingCaps } from "../../state/queue/revisions.ts";
import { isDiskFull } from "../../state/store/faults.ts";
import type { Event } from "../../state/trace/event.ts";
import { appendEvent } from "../../state/trace/log.ts";
import { createExtensibleRedactor, type Redact } from "../../state/trace/redact.ts";
import type { LeasedGoal } from "../leased-goal.ts";

/**
 * How a running goal writes to the store. Every write checks the lease. Events and results have their secrets masked.
 */
export interface GoalWriter {
  clock: GoalClock;
  redact: Redact;
  /** Makes `redact` mask these values from now on. */
  addSecrets(values: string[]): void;
  write<Result>(work: () => Result): Result;
  record(event: Event): void;
  checkpoints: OpenCheckpoints;
  /** Opens the checkpoints of a subtask, whose keys all start with `prefix`. */
  checkpointsUnder(prefix: string): OpenCheckpoints;
  /** Updates the goal's stored result, which is what the user sees of its progress. */
  updateResult(changes: Partial<GoalResult>): void;
  result(): GoalResult;
  close(): void;
}

export function openGoalWriter({ goal, store, paths, secrets, announce }: LeasedGoal): GoalWriter {
  const usedMs = listGoalsSharingCaps(store, goal).reduce((sum, { elapsedMs }) => sum + elapsedMs, 0);
  const clock = new GoalClock(goal, goal.spec.limits.timeout, usedMs);
  const { redact, addSecrets } = createExtensibleRedactor(secrets);
  addSecrets(findSecretsInGoalCommands(goal.spec));
  let result = goal.result ?? EMPTY_RESULT;

  const write = <Result>(work: () => Result) => {
    // A result obtained on a full disk, such as a failing check, cannot be trusted, so it is not stored.
    if (isDiskFull(paths.state)) throw new Error("No space left on device");
    return writeUnderLease(store, goal, clock.elapsedMs, work);
  };
  function checkpointsUnder(prefix: string): OpenCheckpoints {
    return (key) => openCheckpoints(store, goal.id, `${prefix}${key}`, write);
  }
  const heartbeat = setInterval(() => {
    try {
      write(() => {});
    } catch {
      // The goal's next real write gets the same error and handles it.
    }
  }, HEARTBEAT_MS);

  return {
    clock,
    redact,
    addSecrets,
    write,
    record(event) {
      // Resuming does not depend on events, so they can wait for the next checkpoint to sync the disk.
      store.unsynced(() => write(() => appendEvent(store, goal.id, redact(event))));
      announce();
    },
    checkpoints: checkpointsUnder(""),
    checkpointsUnder,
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

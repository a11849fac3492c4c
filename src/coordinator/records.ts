import type { SharedCap } from "../budgets/budget.ts";
import { Clock } from "../budgets/clock.ts";
import type { Environment } from "../config/environment.ts";
import type { Paths } from "../config/paths.ts";
import type { Extensions } from "../extensions/public.ts";
import { type Checkpoints, openCheckpoints } from "../queue/checkpoints.ts";
import type { Goal } from "../queue/goal.ts";
import { fenced, HEARTBEAT_MS, saveResult } from "../queue/lease.ts";
import { type GoalResult, NO_RESULT } from "../queue/result.ts";
import { secretsInCommands } from "../secrets/command.ts";
import { isDiskFull } from "../store/faults.ts";
import type { Store } from "../store/store.ts";
import type { Event } from "../trace/event.ts";
import { appendEvent } from "../trace/log.ts";
import { growingRedactor, type Redact } from "../trace/redact.ts";
import type { Spares } from "../workspace/spares.ts";
import type { Remote } from "./remote.ts";

/** What the daemon hands over with a goal. */
export interface Assignment {
  goal: Goal;
  store: Store;
  paths: Paths;
  secrets: Environment;
  /** From the program that runs the daemon, if one does. */
  extensions: Extensions;
  /** Set when attempts and checks are to run on other machines. */
  fleet?(assignment: Assignment, records: Records): Remote;
  spares?: Spares;
  /** In place of the daily cap. */
  cap?: SharedCap;
  signal: AbortSignal;
  /** Tells whoever follows the goal that there is news. */
  announce(): void;
  log(text: string): void;
}

/** The ways in which a running goal writes to the store. All are fenced by its lease, and free of its secrets. */
export interface Records {
  clock: Clock;
  redact: Redact;
  /** Has `redact` mask these from now on. */
  addSecrets(values: string[]): void;
  write<Result>(work: () => Result): Result;
  record(event: Event): void;
  checkpoints<Step>(key: string): Checkpoints<Step>;
  /** Updates what `show` says of the goal. */
  report(news: Partial<GoalResult>): void;
  result(): GoalResult;
  close(): void;
}

export function openRecords({ goal, store, paths, secrets, announce }: Assignment): Records {
  const clock = new Clock(goal, goal.spec.limits.timeout);
  const { redact, addSecrets } = growingRedactor(secrets);
  addSecrets(secretsInCommands(goal.spec));
  let result = goal.result ?? NO_RESULT;

  const write = <Result>(work: () => Result) => {
    // What was seen on a full disk, such as a failing check, is not worth keeping.
    if (isDiskFull(paths.state)) throw new Error("No space left on device");
    return fenced(store, goal, clock.elapsedMs, work);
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
    report(news) {
      result = { ...result, ...redact(news), ...(news.branch && { branch: news.branch }) };
      write(() => saveResult(store, goal.id, result));
    },
    result: () => result,
    close() {
      clearInterval(heartbeat);
      clock.stop();
    },
  };
}

import type { Store } from "../../state/store/store.ts";
import type { CheckFailure } from "../../state/trace/event.ts";
import { readEventsOfTypes } from "../../state/trace/log.ts";
import { attemptName } from "../../state/trace/narrate.ts";

export interface AttemptView {
  /** Such as "Attempt 2" or "Subtask api, attempt 1". */
  name: string;
  accepted: boolean;
  why: string;
  failures: CheckFailure[];
  /** The goal's number after the attempt, if it was measured. */
  number: number | null;
}

/** The verdict on each of a goal's attempts, oldest first. The fixers are no attempt, and are left out. */
export function readAttempts(store: Store, goalId: number): AttemptView[] {
  const attempts = new Map<string, AttemptView>();
  const numbers = new Map<number, number>();

  for (const event of readEventsOfTypes(store, goalId, ["metric.measured", "attempt.finished"])) {
    if (event.type === "metric.measured") numbers.set(event.attempt, event.after);
    if (event.type !== "attempt.finished" || !event.attempt) continue;

    // An attempt that was cut short by a cap gets a second verdict when it goes on.
    const { attempt, subtask, accepted, why, failures = [] } = event;
    const number = subtask ? null : (numbers.get(attempt) ?? null);
    attempts.set(`${subtask} ${attempt}`, { name: attemptName(event), accepted, why, failures, number });
  }
  return [...attempts.values()];
}

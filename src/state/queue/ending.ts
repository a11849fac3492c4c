import { ActionableError } from "../../base/errors.ts";
import type { NextStep } from "../../base/next-step.ts";

/** The status that a goal gets when it stops running. The message says what happened. */
export type Ending = { message: string; nextSteps?: NextStep[] } & (
  | { status: "done"; reason: "already_met" | null }
  | {
      status: "blocked";
      reason:
        | "approval"
        | "question"
        | "plan_review"
        | "no_progress"
        | "no_model"
        | "credentials"
        | "setup"
        | "dependency"
        | "crash_loop";
    }
  | {
      status: "queued";
      reason: "after" | "rate_limit" | "daily_budget" | "disk_full" | "no_worker" | null;
      resumeAt?: number;
    }
  | { status: "cancelled"; reason: null }
  | { status: "failed"; reason: "attempts" | "budget" | "timeout" | "refused" | "error" }
);

/** Thrown when a goal cannot go on, such as at a cap or after a rejected key. The goal then gets this ending. */
export class Halt extends ActionableError {
  readonly ending: Ending;

  constructor(ending: Ending) {
    super(ending.message, ending.nextSteps);
    this.ending = ending;
  }
}

export const setupProblem = (message: string, nextSteps?: NextStep[]) =>
  new Halt({ status: "blocked", reason: "setup", message, nextSteps });

export const isCapHalt = (error: unknown): error is Halt =>
  error instanceof Halt && (error.ending.reason === "budget" || error.ending.reason === "timeout");

/** Whether the work itself failed, as opposed to a cap, a provider or the set-up. */
export const isRealFailure = ({ reason }: Pick<Ending, "reason">) =>
  reason === "attempts" || reason === "refused" || reason === "no_progress";

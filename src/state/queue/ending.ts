import { ActionableError } from "../../base/errors.ts";
import type { NextStep } from "../../base/next-step.ts";

/** Where a goal stands when no worker has it. The message says what happened and what to do next. */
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

/** Thrown from wherever a goal turns out to be unable to go on, such as at a cap or a rejected key. */
export class Halt extends ActionableError {
  readonly ending: Ending;

  constructor(ending: Ending) {
    super(ending.message, ending.nextSteps);
    this.ending = ending;
  }
}

export const setupProblem = (message: string, nextSteps?: NextStep[]) =>
  new Halt({ status: "blocked", reason: "setup", message, nextSteps });

export const isLimit = (error: unknown): error is Halt =>
  error instanceof Halt && (error.ending.reason === "budget" || error.ending.reason === "timeout");

/** The work itself fell short, and no cap, provider or set-up is to blame. */
export const isRealFailure = ({ reason }: Pick<Ending, "reason">) =>
  reason === "attempts" || reason === "refused" || reason === "no_progress";

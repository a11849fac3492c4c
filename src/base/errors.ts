import type { NextStep } from "./next-step.ts";

/** An error that says what the user can do about it. */
export class ActionableError extends Error {
  readonly nextSteps: NextStep[];

  constructor(message?: string, nextSteps: NextStep[] = []) {
    super(message);
    this.nextSteps = nextSteps;
  }
}

/** Bad usage, input or settings. The message says what is wrong and how to fix it, and is shown without a stack. */
export class UserError extends ActionableError {}

/** Nothing has the given id. */
export class NotFoundError extends UserError {}

/** The request does not fit the current state, such as applying a goal that is still running. */
export class WrongStateError extends UserError {}

/** The request was valid, but carrying it out would do harm. Nothing was changed. */
export class RefusalError extends ActionableError {}

export const errorMessage = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const nextStepsOf = (error: unknown) => (error instanceof ActionableError ? error.nextSteps : []);

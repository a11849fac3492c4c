import type { NextStep } from "./next-step.ts";

/** An error that says what the user can do about it. */
export class ActionableError extends Error {
  readonly nextSteps: NextStep[];

  constructor(message?: string, nextSteps: NextStep[] = []) {
    super(message);
    this.nextSteps = nextSteps;
  }
}

/** Bad usage, input or settings. The message names the cause and the cure, and is shown without a stack. */
export class UserError extends ActionableError {}

/** An id that names nothing. */
export class NotFoundError extends UserError {}

/** What was asked for does not go with the state that the thing is in. */
export class WrongStateError extends UserError {}

/** The request was sound, but carrying it out would do harm. Nothing was changed. */
export class RefusalError extends ActionableError {}

export const errorMessage = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const nextStepsOf = (error: unknown) => (error instanceof ActionableError ? error.nextSteps : []);

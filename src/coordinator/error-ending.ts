import { errorMessage, nextStepsOf } from "../base/errors.ts";
import { ExtensionError } from "../base/extensions/load.ts";
import { nextStep } from "../base/next-step.ts";
import { CheckSettingsError } from "../checks/check-dependencies.ts";
import { ModelError } from "../models/model.ts";
import { type Ending, Halt, setupProblem } from "../state/queue/ending.ts";
import { LeaseLost } from "../state/queue/lease.ts";
import { READY } from "../state/queue/status.ts";
import { isDiskFull, isDiskFullError } from "../state/store/faults.ts";
import { CheckoutError } from "../workspace/workspace.ts";
import type { LeasedGoal } from "./leased-goal.ts";
import { detectMovedProject } from "./setup/check-context.ts";

const DISK_WAIT_MS = 5000;

/** Decides a goal's status after an error has stopped its run. */
export function endingForError({ goal: { id, spec }, paths, signal, log }: LeasedGoal, error: unknown): Ending {
  if (signal.aborted) return READY;
  const stepsToRetry = (cause: unknown, purpose = "Then") => [...nextStepsOf(cause), nextStep(purpose, "retry", id)];

  if (isDiskFull(paths.state)) {
    const message = `The disk that holds ${paths.state} is full. The goal goes on once there is room.`;
    return { status: "queued", reason: "disk_full", message, resumeAt: Date.now() + DISK_WAIT_MS };
  }
  // The goal's own workspaces filled the disk. They would do so again, so waiting does not help.
  if (isDiskFullError(error))
    return setupProblem("It ran out of disk space.", stepsToRetry(error, "Make room, then")).ending;

  if (error instanceof LeaseLost) throw error;
  if (error instanceof ExtensionError || error instanceof CheckSettingsError)
    return setupProblem(error.message, stepsToRetry(error)).ending;

  // A provider's fault does not use up an attempt. A retry resumes at the same step.
  if (error instanceof ModelError) {
    const details = { message: error.message, nextSteps: stepsToRetry(error) };
    if (error.fault === "credentials") return { status: "blocked", reason: "credentials", ...details };
    return { status: "failed", reason: error.fault === "flagged" ? "refused" : "error", ...details };
  }

  // When a project is moved, its git objects go with it, and any step may be the first to miss them.
  const halt = error instanceof Halt ? error : (detectMovedProject(spec.project) ?? detectCheckoutProblem(error));
  if (halt) {
    const { ending } = halt;
    const needsRetry = ending.reason === "setup" || ending.reason === "error";
    return needsRetry ? { ...ending, nextSteps: stepsToRetry(halt) } : ending;
  }

  log(`goal ${id}: ${error instanceof Error ? error.stack : error}`);
  const message = `${errorMessage(error)}\nThe work so far is kept.`;
  return { status: "failed", reason: "error", message, nextSteps: stepsToRetry(error, "To go on") };
}

const detectCheckoutProblem = (error: unknown) =>
  error instanceof CheckoutError ? setupProblem(error.message, nextStepsOf(error)) : undefined;

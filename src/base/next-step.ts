// A message says what happened. What the user can do about it travels beside the message as a list of next steps, and
// each front end presents those in its own way: the terminal prints commands, and the dashboard shows buttons.
//
//   throw new NotFoundError(`There is no goal ${id}.`, [nextStep("To see the ids", "list")]);
//   warn("The daemon is not running.", [nextStep("To start it", "startDaemon")]);
//   return { status: "failed", reason: "budget", message, nextSteps: [nextStep("To go on", "retry", id, { maxCost: 2 })] };

/** Something that a user can ask goald to do. */
export type Action =
  // On a goal, or on an approval:
  | "show"
  | "wait"
  | "logs"
  | "diff"
  | "retry"
  | "answer"
  | "note"
  | "revise"
  | "refresh"
  | "cancel"
  | "approve"
  | "deny"
  | "apply"
  | "undo"
  | "discard"
  | "recover"
  | "openPullRequest"
  // On a project or the installation:
  | "addGoal"
  | "list"
  | "status"
  | "init"
  | "trust"
  | "doctor"
  | "backup"
  | "restore"
  | "startDashboard"
  | "startDaemon"
  | "stopDaemon"
  | "restartDaemon"
  | "runDaemon"
  | "installDaemon"
  | "startWorker"
  // On schedules:
  | "listSchedules"
  | "showScheduleHistory"
  | "resumeSchedule"
  | "syncSchedules"
  // On learnings:
  | "listLearnings"
  | "addLearning"
  | "editLearning"
  | "forgetLearning"
  | "exportLearnings"
  | "importLearnings"
  // On evals:
  | "runEvals"
  | "listEvalRuns"
  | "captureCase"
  | "mineCases";

export interface NextStep {
  /** Why the user would take the step, as the start of a sentence: "To go on". */
  purpose: string;
  action: Action;
  /** The id or path that the action works on. */
  target?: number | string;
  /** Options of the action, by their camelCase names. A value such as "<branch>" is for the user to fill in. */
  options?: Record<string, string | number | boolean>;
}

export function nextStep(
  purpose: string,
  action: Action,
  target?: NextStep["target"],
  options?: NextStep["options"],
): NextStep {
  return { purpose, action, ...(target !== undefined && { target }), ...(options && { options }) };
}

/** Tells the user about a problem that does not stop the work. */
export type Warn = (message: string, nextSteps?: NextStep[]) => void;

/** Joins a message and its next steps into one text. A front end gives this to code that sends text by itself. */
export type FormatMessage = (message: string, nextSteps?: NextStep[]) => string;

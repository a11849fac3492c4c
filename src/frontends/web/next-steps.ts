import type { Action, FormatMessage, NextStep } from "../../base/next-step.ts";
import { formatMessage } from "../next-steps.ts";

/** The actions that the dashboard has a button or a view for. */
const DASHBOARD_ACTIONS: Action[] = [
  "addGoal",
  "show",
  "wait",
  "logs",
  "diff",
  "retry",
  "answer",
  "note",
  "revise",
  "refresh",
  "cancel",
  "approve",
  "deny",
  "apply",
  "undo",
  "discard",
  "list",
  "status",
  "listSchedules",
  "showScheduleHistory",
  "resumeSchedule",
  "listLearnings",
  "editLearning",
  "forgetLearning",
];

/** The dashboard cannot turn the review off or name a branch, so a step that does so needs the terminal too. */
export const needsTerminal = ({ action, options }: NextStep) =>
  !DASHBOARD_ACTIONS.includes(action) || options?.review === false || options?.base !== undefined;

/** A message, followed by commands for only those steps that the dashboard cannot take. */
export const formatForDashboard: FormatMessage = (message, nextSteps = []) =>
  formatMessage(message, nextSteps.filter(needsTerminal));

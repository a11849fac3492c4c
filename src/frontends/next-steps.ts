import type { Action, FormatMessage, NextStep } from "../base/next-step.ts";
import type { GoalView } from "../operations/views/goal-view.ts";

/** The words after `goal` for each action. `{}` stands for the step's target. */
export const COMMANDS: Record<Action, string> = {
  show: "show {}",
  wait: "wait {}",
  logs: "logs {}",
  diff: "diff {}",
  retry: "retry {}",
  answer: 'answer {} "<your answer>"',
  note: 'note {} "<what to tell it>"',
  revise: 'revise {} "<what to change>"',
  refresh: "refresh {}",
  cancel: "cancel {}",
  approve: "approve {}",
  deny: 'deny {} ["why"]',
  apply: "apply {}",
  undo: "undo {}",
  discard: "discard {}",
  recover: "recover {}",
  openPullRequest: "pr {}",
  addGoal: '"<what to do>"',
  list: "list",
  status: "status",
  init: "init",
  trust: "trust",
  doctor: "doctor",
  backup: "backup",
  restore: "restore {}",
  startDashboard: "ui",
  startDaemon: "daemon start",
  stopDaemon: "daemon stop",
  restartDaemon: "daemon restart",
  runDaemon: "daemon run",
  installDaemon: "daemon install",
  startWorker: "worker --connect <url>",
  listSchedules: "cron list",
  showScheduleHistory: "cron history {}",
  resumeSchedule: "cron resume {}",
  syncSchedules: "cron sync",
  listLearnings: "learnings",
  addLearning: 'learnings add "<text>"',
  editLearning: "learnings edit {}",
  forgetLearning: "learnings forget {}",
  exportLearnings: "learnings export {}",
  importLearnings: "learnings import {}",
  runEvals: "eval run {}",
  listEvalRuns: "eval history",
  captureCase: "eval capture {}",
  mineCases: "eval mine",
};

/** The terminal command that takes a step, such as `goal retry 12 --max-cost 10`. */
export function formatCommand({ action, target, options = {} }: NextStep): string {
  const words = COMMANDS[action].replace(" {}", () => (target === undefined ? "" : ` ${target}`));
  const flags = Object.entries(options).map(([name, value]) => {
    const flag = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    return typeof value === "boolean" ? `--${value ? "" : "no-"}${flag}` : `--${flag} ${value}`;
  });
  return ["goal", words, ...flags].join(" ");
}

export const formatNextStep = (step: NextStep) => `${step.purpose}: ${formatCommand(step)}`;

/** A message, followed by a line with the command for each of its next steps. */
export const formatMessage: FormatMessage = (message, nextSteps = []) =>
  [message, ...nextSteps.map(formatNextStep)].join("\n");

interface HasMessage {
  message: string;
  nextSteps?: NextStep[];
}

/** In public JSON, `message` includes the commands. `explanation` is the same text without them. */
export const withCommands = <Value extends HasMessage>(value: Value) => ({
  ...value,
  message: formatMessage(value.message, value.nextSteps),
  explanation: value.message,
});

export type PublicGoal = ReturnType<typeof withCommands<GoalView>>;

export const hasNextSteps = (value: unknown): value is HasMessage =>
  Array.isArray((value as HasMessage | null)?.nextSteps) && typeof (value as HasMessage).message === "string";

/** Applies `withCommands` to a value that has next steps, and leaves any other as it is. */
export const toPublic = <Value>(value: Value): Value => (hasNextSteps(value) ? withCommands(value) : value);

/** Serialises a result, with the commands of every goal, event and finding in it. */
export const toPublicJson = (result: unknown) => JSON.stringify(result, (_, value) => toPublic(value));

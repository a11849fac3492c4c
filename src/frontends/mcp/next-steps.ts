import type { Action, FormatMessage, NextStep } from "../../base/next-step.ts";
import { formatCommand, hasNextSteps } from "../next-steps.ts";

/** The actions that an agent can take itself. Every other action is for the user. */
const TOOL_NAMES: Partial<Record<Action, string>> = {
  addGoal: "submit_goal",
  list: "list_goals",
  show: "show_goal",
  wait: "wait_for_goal",
  diff: "read_goal_diff",
  logs: "read_goal_log",
  listLearnings: "search_learnings",
};

function formatStep(step: NextStep): string {
  const tool = TOOL_NAMES[step.action];
  if (!tool) return `${step.purpose}: ask the user to run \`${formatCommand(step)}\``;

  const args = JSON.stringify({ id: step.target, ...step.options });
  return `${step.purpose}: call ${tool}${args === "{}" ? "" : ` with ${args}`}`;
}

export const formatForAgent: FormatMessage = (message, nextSteps = []) =>
  [message, ...nextSteps.map(formatStep)].join("\n");

/** Like `withCommands`, but in an agent's terms. A value without next steps is returned unchanged. */
export function inlineNextSteps(value: unknown): unknown {
  if (!hasNextSteps(value)) return value;
  return { ...value, message: formatForAgent(value.message, value.nextSteps), explanation: value.message };
}

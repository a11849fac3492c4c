// The text about a goal that is published in git and on GitHub.
import { toPrintable } from "../base/printable.ts";
import { findSecretsInGoalCommands } from "../base/secrets/command.ts";
import type { Goal } from "../state/queue/goal.ts";
import { describeReceipt } from "../state/queue/receipt.ts";
import type { Evidence, Receipt } from "../state/queue/result.ts";
import { createRedactor } from "../state/trace/redact.ts";

/** Masks the passwords in the goal's commands, and removes terminal control characters. */
export const sanitizeForPublishing = ({ spec }: Pick<Goal, "spec">, text: string) =>
  createRedactor(findSecretsInGoalCommands(spec))(toPrintable(text));

/** Secrets are masked before the line is shortened, because half a secret would not be recognised. */
export function formatCommitSubject(goal: Goal): string {
  const [line = ""] = sanitizeForPublishing(goal, goal.text).trim().replaceAll("\t", " ").split("\n");
  return [...line].length > 72 ? `${[...line].slice(0, 71).join("")}…` : line;
}

export function formatCommitMessage(goal: Goal, receipt: Receipt, evidence: Evidence): string {
  const subject = formatCommitSubject(goal);
  const text = sanitizeForPublishing(goal, goal.text).trim();
  const body = subject === text ? [] : [text];
  const trailers = `Goal: ${goal.id}\nEvidence: ${evidence}\nTree: ${receipt.tree}`;
  return `${[subject, ...body, sanitizeForPublishing(goal, describeReceipt(receipt).join("\n")), trailers].join("\n\n")}\n`;
}

/** The commit message for the best work of a goal that is not done. */
export const formatUnfinishedCommitMessage = (goal: Goal) => `Unfinished: ${sanitizeForPublishing(goal, goal.text)}\n`;

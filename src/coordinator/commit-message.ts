// What is said of a goal in git and on GitHub, where other people read it.
import { toPrintable } from "../base/printable.ts";
import { findSecretsInGoalCommands } from "../base/secrets/command.ts";
import type { Goal } from "../state/queue/goal.ts";
import { describeReceipt } from "../state/queue/receipt.ts";
import type { Evidence, Receipt } from "../state/queue/result.ts";
import { createRedactor } from "../state/trace/redact.ts";

/** Text about a goal, without the passwords of its commands and without anything that a terminal would act on. */
export const sanitizeForPublishing = ({ spec }: Pick<Goal, "spec">, text: string) =>
  createRedactor(findSecretsInGoalCommands(spec))(toPrintable(text));

/** It masks before it shortens, since half a secret is not recognised. */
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

/** For the best work of a goal that is not done. */
export const formatUnfinishedCommitMessage = (goal: Goal) => `Unfinished: ${sanitizeForPublishing(goal, goal.text)}\n`;

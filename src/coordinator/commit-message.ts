// What is said of a goal in git and on GitHub, where other people read it.
import { printable } from "../config/printable.ts";
import type { Goal } from "../queue/goal.ts";
import { describeReceipt } from "../queue/receipt.ts";
import type { Evidence, Receipt } from "../queue/result.ts";
import { secretsInCommands } from "../secrets/command.ts";
import { redactor } from "../trace/redact.ts";

/** Text about a goal, without the passwords of its commands and without anything that a terminal would act on. */
export const publishable = ({ spec }: Pick<Goal, "spec">, text: string) =>
  redactor(secretsInCommands(spec))(printable(text));

/** It masks before it shortens, since half a secret is not recognised. */
export function subjectOf(goal: Goal): string {
  const [line = ""] = publishable(goal, goal.text).trim().replaceAll("\t", " ").split("\n");
  return [...line].length > 72 ? `${[...line].slice(0, 71).join("")}…` : line;
}

export function commitMessage(goal: Goal, receipt: Receipt, evidence: Evidence): string {
  const subject = subjectOf(goal);
  const text = publishable(goal, goal.text).trim();
  const body = subject === text ? [] : [text];
  const trailers = `Goal: ${goal.id}\nEvidence: ${evidence}\nTree: ${receipt.tree}`;
  return `${[subject, ...body, publishable(goal, describeReceipt(receipt).join("\n")), trailers].join("\n\n")}\n`;
}

/** For the best work of a goal that is not done. */
export const unfinishedMessage = (goal: Goal) => `Unfinished: ${publishable(goal, goal.text)}\n`;

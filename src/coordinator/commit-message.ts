import type { Goal } from "../queue/goal.ts";
import { describeReceipt } from "../queue/receipt.ts";
import type { Evidence, Receipt } from "../queue/result.ts";

export function subjectOf(text: string): string {
  const [line = ""] = text.split("\n");
  return [...line].length > 72 ? `${[...line].slice(0, 71).join("")}…` : line;
}

export function commitMessage(goal: Goal, receipt: Receipt, evidence: Evidence): string {
  const subject = subjectOf(goal.text);
  const body = subject === goal.text ? [] : [goal.text];
  const trailers = `Goal: ${goal.id}\nEvidence: ${evidence}\nTree: ${receipt.tree}`;
  return `${[subject, ...body, describeReceipt(receipt).join("\n"), trailers].join("\n\n")}\n`;
}

import { publishable } from "../../coordinator/commit-message.ts";
import { evidenceOf } from "../../coordinator/receipt.ts";
import type { Goal } from "../../queue/goal.ts";
import { describeReceipt, EVIDENCE } from "../../queue/receipt.ts";
import type { Receipt } from "../../queue/result.ts";
import { clip } from "../../sandbox/output.ts";

// GitHub takes 65,536 characters in all.
const LONGEST_PART = 20_000;

/** In a code block, nothing is markup, mentions anyone or closes an issue. */
function fenced(given: string): string {
  const text = clip(given, LONGEST_PART).replace(/`{100,}/g, (run) => run.slice(0, 100));
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

export function bodyOf(goal: Goal, receipt: Receipt): string {
  const evidence = evidenceOf(receipt);
  const parts = [
    "### Goal",
    fenced(publishable(goal, goal.text)),
    "### Receipt",
    `Evidence: **${evidence}** (${EVIDENCE[evidence]})`,
    fenced(publishable(goal, [...describeReceipt(receipt), `Tree: ${receipt.tree}`].join("\n"))),
  ];
  return `${parts.join("\n\n")}\n`;
}

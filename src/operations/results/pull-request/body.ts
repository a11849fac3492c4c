import { truncateMiddle } from "../../../base/text.ts";
import { sanitizeForPublishing } from "../../../coordinator/commit-message.ts";
import type { Goal } from "../../../state/queue/goal.ts";
import { describeReceipt, gradeEvidence } from "../../../state/queue/receipt.ts";
import type { Receipt } from "../../../state/queue/result.ts";

// GitHub limits a pull request's body to 65,536 characters.
const MAX_SECTION_LENGTH = 20_000;

/** Text in a code block cannot be read as markup, mention anyone or close an issue. */
function toCodeBlock(given: string): string {
  const text = truncateMiddle(given, MAX_SECTION_LENGTH).replace(/`{100,}/g, (run) => run.slice(0, 100));
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

export function formatPullRequestBody(goal: Goal, receipt: Receipt): string {
  const evidence = gradeEvidence(receipt);
  const parts = [
    "### Goal",
    toCodeBlock(sanitizeForPublishing(goal, goal.text)),
    "### Receipt",
    `Evidence: **${evidence}**`,
    toCodeBlock(sanitizeForPublishing(goal, [...describeReceipt(receipt), `Tree: ${receipt.tree}`].join("\n"))),
  ];
  return `${parts.join("\n\n")}\n`;
}

import { truncateMiddle, wrapLines } from "../../../base/text.ts";
import { sanitizeForPublishing } from "../../../coordinator/commit-message.ts";
import { type Goal, getTaskText } from "../../../state/queue/goal.ts";
import { describeReceipt, gradeEvidence } from "../../../state/queue/receipt.ts";
import type { Receipt } from "../../../state/queue/result.ts";

// GitHub limits a pull request's body to 65,536 characters.
const MAX_SECTION_LENGTH = 20_000;
const SUMMARY_WIDTH = 90;

/** Text in a code block cannot be read as markup, mention anyone or close an issue. */
function toCodeBlock(given: string): string {
  const text = truncateMiddle(given, MAX_SECTION_LENGTH).replace(/`{100,}/g, (run) => run.slice(0, 100));
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

function formatEvidence(goal: Goal, summary: string, receipt: Receipt): string[] {
  const quote = (text: string) => toCodeBlock(sanitizeForPublishing(goal, text));
  return [
    ...(summary ? ["### Summary, in the model's words", quote(wrapLines(summary, SUMMARY_WIDTH))] : []),
    "### Receipt",
    `Evidence: **${gradeEvidence(receipt)}**`,
    quote([...describeReceipt(receipt), `Tree: ${receipt.tree}`].join("\n")),
  ];
}

export function formatPullRequestBody(goal: Goal, summary: string, receipt: Receipt): string {
  const { issue } = goal.spec.request;
  const task = issue
    ? [`Closes ${issue.reference}`]
    : ["### Goal", toCodeBlock(sanitizeForPublishing(goal, getTaskText(goal)))];
  return `${[...task, ...formatEvidence(goal, summary, receipt)].join("\n\n")}\n`;
}

/** The comment that follows a revision. `opening` says what was pushed. */
export const formatReply = (goal: Goal, opening: string, summary: string, receipt: Receipt) =>
  `${[opening, ...formatEvidence(goal, summary, receipt)].join("\n\n")}\n`;

// The text about a goal that is published in git and on GitHub.

import { toPrintable } from "../base/printable.ts";
import { wrapLines } from "../base/text.ts";
import { describesWholeChange, type Goal, getTaskText, getTitle } from "../state/queue/goal.ts";
import { describeReceipt, gradeEvidence } from "../state/queue/receipt.ts";
import type { Receipt } from "../state/queue/result.ts";
import { maskCommandSecrets } from "../state/trace/redact.ts";
import { chooseSubject, splitSummary } from "./subject.ts";

/** The words that describe a change. */
export interface Description {
  subject: string;
  /** The model's account of the cause and the fix. */
  body: string;
}

const BODY_WIDTH = 72;

/** Masks the passwords in the goal's commands, and removes terminal control characters. */
export const sanitizeForPublishing = ({ spec }: Pick<Goal, "spec">, text: string) =>
  maskCommandSecrets(spec, toPrintable(text));

/** A host closes an issue when a merged commit says "fixes #12". Only the user may ask for that. */
export const withoutClosingKeywords = (text: string) =>
  text.replace(
    /\b((?:clos|fix|resolv|implement)\w*:?\s+)(?=(?:[\w.-]+\/[\w.-]+)?#\d|https?:\S+\/issues\/)/gi,
    "$1issue ",
  );

/** Describes a goal's change together with that of the goals that it stands for. */
export function describeWholeChange(goal: Goal): Description {
  const text = sanitizeForPublishing(goal, getTaskText(goal));
  const subject = getTitle(goal) ?? chooseSubject(text);
  const { revision } = goal.spec;
  const own = splitSummary(goal.result?.summary ?? "");
  if (!revision) return { subject, body: own.body };

  // A reply such as "Done." must not replace an account of the change.
  const isComplete =
    own.subject && own.body && describesWholeChange({ ...revision, hasFeedback: Boolean(revision.feedback) });
  return { subject, body: isComplete ? own.body : revision.earlierBody || own.body };
}

/** A follow-up is a further commit on a pull request, which need not repeat the goal. */
export function formatCommitMessage(
  goal: Goal,
  { subject, body }: Description,
  receipt: Receipt,
  { isFollowUp = false } = {},
): string {
  const { issue } = goal.spec.request;
  const text = sanitizeForPublishing(goal, getTaskText(goal)).trim();
  const paragraphs = [
    subject,
    wrapLines(withoutClosingKeywords(body), BODY_WIDTH),
    !issue && !isFollowUp && !subject.toLowerCase().includes(text.toLowerCase()) && `Asked for: ${text}`,
    describeReceipt(receipt).join("\n"),
  ];
  const trailers = [
    ...(issue ? [`Issue: ${issue.url}`] : []),
    `Goal: ${goal.id}`,
    `Evidence: ${gradeEvidence(receipt)}`,
    `Tree: ${receipt.tree}`,
  ];
  return `${sanitizeForPublishing(goal, paragraphs.filter(Boolean).join("\n\n"))}\n\n${trailers.join("\n")}\n`;
}

/** The commit message for the best work of a goal that is not done. */
export const formatUnfinishedCommitMessage = (goal: Goal) => `Unfinished: ${sanitizeForPublishing(goal, goal.text)}\n`;

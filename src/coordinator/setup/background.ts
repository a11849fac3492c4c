import { renderPrompt } from "../../base/package-files.ts";
import { quoteLines, truncateMiddle } from "../../base/text.ts";
import { type Goal, getTaskText } from "../../state/queue/goal.ts";
import { findGoal, listGoalNotes } from "../../state/queue/read.ts";
import type { Store } from "../../state/store/store.ts";

const MAX_TEXT_LENGTH = 4000;
const MAX_REPORT_LENGTH = 12_000;

/** The sections that tell the worker and the reviewer what came before a goal. Undefined if nothing did. */
export function describeBackground(store: Store, goal: Goal): string | undefined {
  const { revision } = goal.spec;
  // A refresh waits for no other goal, but its text still refers to the one that it first followed.
  const { afterId } = (goal.originalId && findGoal(store, goal.originalId)) || goal;
  const parent = afterId ? findGoal(store, afterId) : undefined;
  const sections = [
    parent &&
      renderPrompt("after", {
        text: quote([getTaskText(parent), ...listGoalNotes(store, parent.id)], MAX_TEXT_LENGTH),
        report: quote(listSummaries(parent), MAX_REPORT_LENGTH),
      }),
    revision && renderPrompt("revision", { summaries: quote(revision.summaries, MAX_REPORT_LENGTH) }),
    revision?.kind === "refresh" && renderPrompt("refreshed"),
    revision?.feedback && renderPrompt("pull-request-feedback", { feedback: quoteLines(revision.feedback) }),
  ];
  return sections.filter(Boolean).join("\n\n") || undefined;
}

const quote = (texts: string[], maxLength: number) =>
  quoteLines(truncateMiddle(texts.join("\n\n"), maxLength) || "There is none.");

/** The model's accounts of a goal and of the goals that it stands for, oldest first. */
export function listSummaries({ spec, result }: Pick<Goal, "spec" | "result">): string[] {
  const own = result?.answer ?? result?.summary;
  return [...new Set([...(spec.revision?.summaries ?? []), ...(own ? [own] : [])])];
}

import { truncateMiddle } from "../../base/text.ts";
import { listLearningsSeenBy } from "../../state/memory/exposures.ts";
import { findLearning } from "../../state/memory/learning.ts";
import { type Goal, getTaskText } from "../../state/queue/goal.ts";
import { listGoalNotes } from "../../state/queue/read.ts";
import type { Store } from "../../state/store/store.ts";
import type { LoggedEvent } from "../../state/trace/event.ts";
import { readEvents } from "../../state/trace/log.ts";

/**
 * Finds the teams' attempts that a validator rejected. Caps and failed set-ups are left out: the work is not at fault.
 */
export const findRejections = (events: LoggedEvent[]) =>
  events.flatMap((event) =>
    event.type === "attempt.finished" && event.attempt > 0 && event.by && !["cap", "setup"].includes(event.by)
      ? event
      : [],
  );

/** Describes how a goal went, in at most about two thousand tokens. */
export function summarizeForReflector(
  store: Store,
  goal: Goal,
  end: { outcome: string; findings?: string[]; diff?: string; output?: string; correction?: string },
): string {
  const events = readEvents(store, goal.id);
  const formatList = (lines: string[], max: number) =>
    lines
      .slice(-max)
      .map((line) => `- ${truncateMiddle(line, 300)}`)
      .join("\n");

  const rejected = findRejections(events).map(({ why, report }) => `${why} (The worker said: ${report || "nothing"})`);
  const errors = events.flatMap((event) =>
    event.type === "tool.finished" && (event.failed || /\[exit code [1-9]\d*\]$/.test(event.output))
      ? `${event.tool}: ${event.output}`
      : [],
  );
  const known = listLearningsSeenBy(store, goal.id)
    .flatMap((id) => findLearning(store, id) ?? [])
    .map(({ id, text }) => `(${id}) ${text}`);

  const sections = {
    Goal: truncateMiddle(getTaskText(goal), 1000),
    "Wrong at the start": formatList(end.findings ?? [], 4),
    "Rejected attempts": formatList(rejected, 4),
    "Output of the failing checks": truncateMiddle(end.output ?? "", 2000),
    "Calls that failed": formatList(errors, 3),
    "What the user added": formatList(listGoalNotes(store, goal.id), 4),
    "The change": truncateMiddle(end.diff ?? "", 2500),
    "What the user then changed": end.correction,
    "How it ended": truncateMiddle(end.outcome, 1000),
    "Known already": formatList(known, 20),
  };
  return Object.entries(sections)
    .flatMap(([title, text]) => (text ? `# ${title}\n${text}` : []))
    .join("\n\n");
}

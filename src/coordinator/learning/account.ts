import { seenBy } from "../../memory/exposures.ts";
import { findLearning } from "../../memory/learning.ts";
import type { Goal } from "../../queue/goal.ts";
import { notesOf } from "../../queue/read.ts";
import { clip } from "../../sandbox/output.ts";
import type { Store } from "../../store/store.ts";
import type { LoggedEvent } from "../../trace/event.ts";
import { readEvents } from "../../trace/log.ts";

/** A team's attempts that a validator turned down. A cap or a broken set-up says nothing about the work. */
export const rejectionsIn = (events: LoggedEvent[]) =>
  events.flatMap((event) =>
    event.type === "attempt.finished" && event.attempt > 0 && event.by && !["cap", "setup"].includes(event.by)
      ? event
      : [],
  );

/** How a goal went, for the reflector, in about two thousand tokens at most. */
export function accountOf(
  store: Store,
  goal: Goal,
  end: { outcome: string; findings?: string[]; diff?: string },
): string {
  const events = readEvents(store, goal.id);
  const list = (lines: string[], most: number) =>
    lines
      .slice(-most)
      .map((line) => `- ${clip(line, 300)}`)
      .join("\n");

  const rejected = rejectionsIn(events).map(({ why, report }) => `${why} (The worker said: ${report || "nothing"})`);
  const errors = events.flatMap((event) =>
    event.type === "tool.finished" && (event.failed || /\[exit code [1-9]\d*\]$/.test(event.output))
      ? `${event.tool}: ${event.output}`
      : [],
  );
  const known = seenBy(store, goal.id).flatMap((id) => findLearning(store, id)?.text ?? []);

  const sections = {
    Goal: clip(goal.text, 1000),
    "Wrong at the start": list(end.findings ?? [], 4),
    "Rejected attempts": list(rejected, 4),
    "Calls that failed": list(errors, 3),
    "What the user added": list(notesOf(store, goal.id), 4),
    "The change": clip(end.diff ?? "", 2500),
    "How it ended": clip(end.outcome, 1000),
    "Known already": list(known, 5),
  };
  return Object.entries(sections)
    .flatMap(([title, text]) => (text ? `# ${title}\n${text}` : []))
    .join("\n\n");
}

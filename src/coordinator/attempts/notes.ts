import { closeNotes } from "../../state/queue/user-actions.ts";
import type { GoalRun } from "../setup/goal-run.ts";

/** Whether the user has added more notes than the executor read. A `--run` command cannot read notes. */
export const hasUnreadNotes = ({ goal, ports }: Pick<GoalRun, "goal" | "ports">, notesRead = 0) =>
  !goal.spec.request.run && ports.notes().length > notesRead;

/**
 * If every note has been read, refuses further notes and returns true. Both happen in one transaction, so that no note
 * can arrive unseen while the branch is written and the hooks run.
 */
export function closeNotesIfRead(run: GoalRun, notesRead: number | undefined): boolean {
  return run.writer.write(() => {
    if (hasUnreadNotes(run, notesRead)) return false;
    closeNotes(run.store, run.goal);
    return true;
  });
}

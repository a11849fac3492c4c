import type { ExecutorResult } from "../../attempt/executors/executor.ts";
import { closeNotes } from "../../state/queue/user-actions.ts";
import type { GoalRun } from "../setup/goal-run.ts";

type Reader = Pick<ExecutorResult, "notesRead">;

/** Whether the user has added something that this work's author never saw. A `--run` command cannot be told. */
export const hasUnreadNotes = ({ goal, ports }: GoalRun, { notesRead = 0 }: Reader) =>
  !goal.spec.request.run && ports.notes().length > notesRead;

/**
 * The last step before a goal is done. One transaction finds every note read and refuses further ones, so no note can
 * arrive unseen while the branch is written and the hooks run. False if a worker has to read a note first.
 */
export function closeNotesIfRead(run: GoalRun, work: Reader): boolean {
  return run.records.write(() => {
    if (hasUnreadNotes(run, work)) return false;
    closeNotes(run.store, run.goal);
    return true;
  });
}

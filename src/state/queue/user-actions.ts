import { nextStep } from "../../base/next-step.ts";
import type { Store } from "../store/store.ts";
import { appendEvent } from "../trace/log.ts";
import { followParent, moveFollowers, moveGoal } from "./chains.ts";
import { openCheckpoints } from "./checkpoints.ts";
import { type GoalSpec, type GoalStatus, isPostponed } from "./goal.ts";
import type { Lease } from "./lease.ts";
import { findGoal } from "./read.ts";
import { READY, setStatus } from "./status.ts";

// The changes that a user can make to a goal. They return false and do nothing when its status does not allow them.

function writeIfStatus(store: Store, id: number, allowed: GoalStatus[], work: () => void): boolean {
  return store.write(() => {
    const goal = findGoal(store, id);
    const isAllowed = goal !== undefined && allowed.includes(goal.status);
    if (isAllowed) work();
    return isAllowed;
  });
}

export function markCancelled(store: Store, id: number): boolean {
  const nextSteps = [nextStep("To go on from where it stopped", "retry", id)];
  return writeIfStatus(store, id, ["queued", "running", "blocked"], () =>
    moveGoal(store, id, { status: "cancelled", reason: null, message: "Cancelled.", nextSteps }),
  );
}

export function markQueuedAgain(store: Store, id: number, spec: GoalSpec): boolean {
  const goal = findGoal(store, id);
  const waiting: GoalStatus[] = goal && isPostponed(goal) ? ["queued"] : [];
  return writeIfStatus(store, id, ["blocked", "failed", "cancelled", ...waiting], () => {
    store.sql("UPDATE goals SET spec = ?, crashes = 0, review = NULL WHERE id = ?").run(JSON.stringify(spec), id);
    setStatus(store, id, READY);
    followParent(store, id);
    moveFollowers(store, id);
  });
}

export function setPriority(store: Store, id: number, priority: number): boolean {
  return writeIfStatus(store, id, ["queued", "running", "blocked"], () => {
    store.sql("UPDATE goals SET priority = ? WHERE id = ?").run(priority, id);
  });
}

/** The leases under which a goal took no more notes. */
const closedLeases = (store: Store, id: number) => openCheckpoints<number>(store, id, "notes-closed", store.write);

/** Refuses notes for as long as this lease lasts. If the goal is interrupted or fails after all, it takes them again. */
export function closeNotes(store: Store, { id, lease }: Lease): void {
  closedLeases(store, id).add(lease);
}

export function addNote(store: Store, id: number, text: string): boolean {
  return store.write(() => {
    const goal = findGoal(store, id);
    if (!goal || goal.status === "done" || closedLeases(store, id).steps.includes(goal.lease)) return false;

    store.sql("UPDATE goals SET notes = json_insert(notes, '$[#]', ?) WHERE id = ?").run(text, id);
    appendEvent(store, id, { type: "goal.noted", text });
    return true;
  });
}

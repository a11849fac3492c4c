import { nextStep } from "../../base/next-step.ts";
import type { Store } from "../store/store.ts";
import type { Ending } from "./ending.ts";
import type { Goal } from "./goal.ts";
import { findGoal } from "./read.ts";
import { READY, setStatus } from "./status.ts";

/** Sets a goal's status, and updates the goals that were queued to run after it. */
export function moveGoal(store: Store, id: number, next: Ending): void {
  setStatus(store, id, next);
  moveFollowers(store, id);
}

export function moveFollowers(store: Store, id: number): void {
  // This uses a work list, because a chain of thousands of goals would overflow the stack.
  const parents = [id];
  for (const parent of parents) {
    const waiting = "SELECT id FROM goals WHERE after_id = ? AND reason IN ('after', 'dependency')";
    for (const child of store.sql<{ id: number }>(waiting).all(parent)) {
      if (followParent(store, child.id)) parents.push(child.id);
    }
  }
}

/** Updates a chained goal that has not started to match its parent's status. Returns whether its status changed. */
export function followParent(store: Store, id: number): boolean {
  const child = findGoal(store, id);
  const parent = child?.afterId && findGoal(store, child.afterId);
  // A revision keeps the snapshot of the goal that it revises.
  if (!child || !parent || child.startedAt || child.spec.revision) return false;

  const next = statusAfterParent(parent);
  if (next === READY) {
    const snapshot = { ...parent.spec.snapshot, commit: parent.result?.commit ?? parent.spec.snapshot.commit };
    store.sql("UPDATE goals SET spec = ? WHERE id = ?").run(JSON.stringify({ ...child.spec, snapshot }), id);
  }
  if (next.reason === child.reason && next.message === child.message) return false;

  setStatus(store, id, next);
  return true;
}

function statusAfterParent({ id, status, reason }: Goal): Ending {
  if (status === "done") return READY;

  const nextSteps = [nextStep("See", "show", id)];
  if (status === "failed" || status === "cancelled" || reason === "dependency") {
    const parentState = status === "failed" ? "failed" : `is ${status}`;
    const message = `It comes after goal ${id}, which ${parentState}, and goes on by itself once that is done.`;
    return { status: "blocked", reason: "dependency", message, nextSteps };
  }
  if (status === "blocked")
    return { status: "queued", reason: "after", message: `It waits for goal ${id}, which needs you.`, nextSteps };
  return { status: "queued", reason: "after", message: `It waits for goal ${id}.` };
}

/** The goals that are blocked because they come after this one, directly or not. They resume when it is retried. */
export const listBlockedFollowers = (store: Store, id: number) =>
  store
    .sql<{ id: number }>(
      `WITH RECURSIVE followers (id) AS (
         SELECT :id UNION SELECT goals.id FROM goals JOIN followers ON after_id = followers.id WHERE reason = 'dependency')
       SELECT id FROM followers WHERE id != :id`,
    )
    .all({ id })
    .map((row) => row.id);

// What the user has said or done about results, and that the reflector has yet to learn from.
import type { Store } from "../store/store.ts";

export function queueReflection(store: Store, goalId: number, why: string): void {
  store.sql("INSERT OR REPLACE INTO pending_reflections VALUES (?, ?)").run(goalId, why);
}

export const findPendingReflection = (store: Store) =>
  store.sql<{ goalId: number; why: string }>("SELECT goal_id AS goalId, why FROM pending_reflections LIMIT 1").get();

/** Keeps the entry if the user has given another reason since. */
export function finishReflection(store: Store, goalId: number, why: string): void {
  store.sql("DELETE FROM pending_reflections WHERE goal_id = ? AND why = ?").run(goalId, why);
}

export const wasCorrectionStudied = (store: Store, goalId: number) =>
  Boolean(store.sql("SELECT 1 FROM studied_corrections WHERE goal_id = ?").get(goalId));

export function markCorrectionStudied(store: Store, goalId: number): void {
  store.sql("INSERT OR IGNORE INTO studied_corrections VALUES (?)").run(goalId);
}

import type { Store } from "../store/store.ts";

/** A list that outlives the daemon. Adding to it costs the same however long it is. */
export interface Checkpoints<Step> {
  readonly steps: readonly Step[];
  /** `unsynced`: it waits for the next sync, so a power cut may lose it, though no crash can. */
  add(step: Step, options?: { unsynced: boolean }): void;
}

export function openCheckpoints<Step>(
  store: Store,
  goalId: number,
  key: string,
  write: (work: () => void) => void,
): Checkpoints<Step> {
  const steps = store
    .sql<{ value: string }>("SELECT value FROM checkpoints WHERE goal_id = ? AND key = ? ORDER BY step")
    .all(goalId, key)
    .map(({ value }): Step => JSON.parse(value));

  function insert(step: Step): void {
    write(() => {
      store
        .sql("INSERT INTO checkpoints (goal_id, key, step, value) VALUES (?, ?, ?, ?)")
        .run(goalId, key, steps.length, JSON.stringify(step));
      // A goal that gets further is not the one that keeps crashing the daemon. Every lease closes notes anew.
      if (key !== "notes-closed") store.sql("UPDATE goals SET crashes = 0 WHERE id = ? AND crashes > 0").run(goalId);
    });
  }

  return {
    steps,
    add(step, options) {
      if (options?.unsynced) store.unsynced(() => insert(step));
      else insert(step);
      steps.push(step);
    },
  };
}

/** Whether any work has been done that rests on the goal's snapshot. */
export const hasCheckpoints = (store: Store, goalId: number) =>
  store
    .sql("SELECT 1 FROM checkpoints WHERE goal_id = ? AND key NOT IN ('teams', 'start-hooks', 'replay')")
    .get(goalId) !== undefined;

/** Every list whose key begins with `scope`, under the rest of its key. */
export function readCheckpointsUnder(store: Store, goalId: number, scope: string): Record<string, unknown[]> {
  const rows = store
    .sql<{ key: string; steps: string }>(
      `SELECT key, json_group_array(json(value) ORDER BY step) AS steps FROM checkpoints
       WHERE goal_id = ? AND instr(key, ?) = 1 GROUP BY key`,
    )
    .all(goalId, scope);
  return Object.fromEntries(rows.map(({ key, steps }) => [key.slice(scope.length), JSON.parse(steps)]));
}

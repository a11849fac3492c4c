import type { Store } from "../store/store.ts";

/** An append-only list in the database. attempt/checkpoint-table.ts gives the type of `Step` for each key. */
export interface Checkpoints<Step> {
  readonly steps: readonly Step[];
  /** With `unsynced`, the step is not flushed to disk at once. It survives a crash, but a power cut may lose it. */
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
      // Progress shows that the goal is not in a crash loop. Closing notes is not progress, because every lease does
      // it.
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

/** Whether the goal has saved any work that depends on its snapshot. */
export const hasCheckpoints = (store: Store, goalId: number) =>
  store
    .sql("SELECT 1 FROM checkpoints WHERE goal_id = ? AND key NOT IN ('teams', 'start-hooks', 'replay')")
    .get(goalId) !== undefined;

/** Reads every list whose key starts with `scope`. The returned keys have that prefix removed. */
export function readCheckpointsUnder(store: Store, goalId: number, scope: string): Record<string, unknown[]> {
  const rows = store
    .sql<{ key: string; steps: string }>(
      `SELECT key, json_group_array(json(value) ORDER BY step) AS steps FROM checkpoints
       WHERE goal_id = ? AND instr(key, ?) = 1 GROUP BY key`,
    )
    .all(goalId, scope);
  return Object.fromEntries(rows.map(({ key, steps }) => [key.slice(scope.length), JSON.parse(steps)]));
}

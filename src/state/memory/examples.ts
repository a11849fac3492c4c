import type { Store } from "../store/store.ts";

/** What is kept of a done goal, to show to a similar one. */
export interface Example {
  text: string;
  summary: string;
  files: string[];
  /** Commands of the agent that succeeded. */
  commands: string[];
  diffs: { path: string; text: string }[];
}

export interface ExampleEntry {
  goalId: number;
  /** The user applied or merged it. */
  isKept: number;
  startTree: string;
  terms: string[];
}

const MAX_PER_PROJECT = 500;

export function saveExample(
  store: Store,
  project: string,
  { goalId, startTree, terms }: Omit<ExampleEntry, "isKept">,
  example: Example,
): void {
  store
    .sql("INSERT OR REPLACE INTO examples (goal_id, project, start_tree, terms, example) VALUES (?, ?, ?, ?, ?)")
    .run(goalId, project, startTree, terms.join(" "), JSON.stringify(example));
  store
    .sql(
      "DELETE FROM examples WHERE goal_id IN (SELECT goal_id FROM examples WHERE project = ? ORDER BY goal_id DESC LIMIT -1 OFFSET ?)",
    )
    .run(project, MAX_PER_PROJECT);
}

/** Newest first. */
export const listExamples = (store: Store, project: string): ExampleEntry[] =>
  store
    .sql<Omit<ExampleEntry, "terms"> & { terms: string }>(
      "SELECT goal_id AS goalId, is_kept AS isKept, start_tree AS startTree, terms FROM examples WHERE project = ? ORDER BY goal_id DESC",
    )
    .all(project)
    .map((row) => ({ ...row, terms: row.terms.split(" ") }));

export function findExample(store: Store, goalId: number): Example | undefined {
  const json = store.sql<string>("SELECT example FROM examples WHERE goal_id = ?").pluck().get(goalId);
  return json ? JSON.parse(json) : undefined;
}

/** Marks a goal's example as kept by the user, or deletes it. */
export function settleExample(store: Store, goalId: number, isKept: boolean): void {
  store
    .sql(isKept ? "UPDATE examples SET is_kept = 1 WHERE goal_id = ?" : "DELETE FROM examples WHERE goal_id = ?")
    .run(goalId);
}

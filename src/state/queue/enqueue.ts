import { NEXT_GOAL_ID } from "../store/ids.ts";
import type { Store } from "../store/store.ts";
import { appendEvent } from "../trace/log.ts";
import { followParent } from "./chains.ts";
import type { Goal } from "./goal.ts";
import { queuePullRequest } from "./pull-requests.ts";

export type NewGoal = Pick<Goal, "text" | "priority" | "spec"> & {
  key?: string;
  afterId?: number;
  scheduleId?: number;
  revisesId?: number;
  originalId?: number;
  notes?: string[];
};

const INSERT = `
  INSERT INTO goals (id, project, text, priority, key, after_id, schedule_id, revises_id, original_id, notes, spec, created_at)
  VALUES (${NEXT_GOAL_ID}, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;

export function findGoalIdByKey(store: Store, project: string, key: string | undefined): number | undefined {
  if (key === undefined) return undefined;
  return store.sql<{ id: number }>("SELECT id FROM goals WHERE project = ? AND key = ?").get(project, key)?.id;
}

export const wasIssueQueued = (store: Store, url: string) =>
  store.sql("SELECT 1 FROM queued_issues WHERE url = ?").get(url) !== undefined;

/** Returns the new goal's id, or that of the project's goal with the same key. */
export function enqueueGoal(store: Store, goal: NewGoal): number {
  const { text, priority, spec, key, afterId, scheduleId, revisesId, originalId, notes = [] } = goal;
  const project = spec.project.root;

  return store.write(() => {
    const same = findGoalIdByKey(store, project, key);
    if (same) return same;

    store.sql("INSERT OR IGNORE INTO projects (root) VALUES (?)").run(project);
    const insert = store.sql(INSERT);
    const links = [afterId, scheduleId, revisesId, originalId];
    const documents = [JSON.stringify(notes), JSON.stringify(spec)];
    const id = Number(insert.run(project, text, priority, key, ...links, ...documents, Date.now()).lastInsertRowid);
    store.noteGoalId(id);

    appendEvent(store, id, { type: "goal.queued" });
    if (spec.request.pr) queuePullRequest(store, id);
    if (spec.request.issue)
      store.sql("INSERT OR IGNORE INTO queued_issues (url) VALUES (?)").run(spec.request.issue.url);
    if (afterId) followParent(store, id);
    return id;
  });
}

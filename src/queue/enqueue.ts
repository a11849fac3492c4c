import type { Store } from "../store/store.ts";
import { appendEvent } from "../trace/log.ts";
import type { Goal } from "./goal.ts";

export function enqueue(store: Store, { text, priority, spec }: Pick<Goal, "text" | "priority" | "spec">): number {
  return store.write(() => {
    const { lastInsertRowid } = store
      .sql("INSERT INTO goals (project, text, priority, spec, created_at) VALUES (?, ?, ?, ?, ?)")
      .run(spec.project.root, text, priority, JSON.stringify(spec), Date.now());

    const id = Number(lastInsertRowid);
    appendEvent(store, id, { type: "goal.queued" });
    return id;
  });
}

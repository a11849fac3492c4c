import type { Store } from "../store/store.ts";

/** Stores the result of checking the user's own change, so that the statistics can show it beside goals. */
export function recordOwnCheck(store: Store, project: string, result: { passed: boolean }): void {
  const insert = store.sql("INSERT INTO own_checks (project, time, passed, result) VALUES (?, ?, ?, ?)");
  store.write(() => insert.run(project, Date.now(), Number(result.passed), JSON.stringify(result)));
}

export function countOwnChecks(store: Store, filter: { since: number | null; project: string | null }) {
  const counts = store.sql(
    `SELECT count(*) AS total, total(passed) AS passed FROM own_checks
     WHERE time >= coalesce(:since, 0) AND project = coalesce(:project, project)`,
  );
  return counts.get(filter) as { total: number; passed: number };
}

import type { CheckResult } from "../../checks/check.ts";
import type { Store } from "../store/store.ts";

/** A check can depend on things outside its cache key, such as a service, so results expire. */
const LIFETIME_MS = 12 * 3_600_000;

export function findCheckResult(store: Store, key: string): CheckResult | undefined {
  const sql = "SELECT result FROM check_results WHERE key = ? AND time > ?";
  const row = store.sql<{ result: string }>(sql).get(key, Date.now() - LIFETIME_MS);
  return row && JSON.parse(row.result);
}

export function saveCheckResult(store: Store, key: string, result: CheckResult): void {
  store.sql("DELETE FROM check_results WHERE time <= ?").run(Date.now() - LIFETIME_MS);
  store
    .sql("REPLACE INTO check_results (key, time, result) VALUES (?, ?, ?)")
    .run(key, Date.now(), JSON.stringify(result));
}

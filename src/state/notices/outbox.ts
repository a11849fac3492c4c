import type { Store } from "../store/store.ts";
import type { Notice } from "./notice.ts";
import type { NoticeTarget } from "./targets.ts";

/** One notice on its way to one target. */
export interface NoticeDelivery {
  id: number;
  tries: number;
  notice: Notice;
}

/** The delays add up to about nine hours. */
const RETRY_DELAYS_MS = [1, 10, 60, 300, 1800, 7200, 21_600].map((seconds) => seconds * 1000);
const MAX_RETRY_AFTER_MS = 3_600_000;

export const readNoticeCursor = (store: Store) =>
  store.sql<{ seq: number }>("SELECT seq FROM notice_cursor").get()?.seq;

export function saveNoticeCursor(store: Store, seq: number): void {
  store.sql("REPLACE INTO notice_cursor (id, seq) VALUES (1, ?)").run(seq);
}

/** Call this in the transaction that causes the notice, or that moves the cursor past its event. */
export function queueNotice(store: Store, notice: Notice): void {
  store.sql("INSERT INTO notices (notice) VALUES (?)").run(JSON.stringify(notice));
}

/**
 * Creates a delivery of each new notice for every target that wants it. Deliveries to removed targets are dropped. It
 * avoids a write transaction when there is nothing to do.
 */
export function routeNotices(store: Store, targets: NoticeTarget[]): void {
  const keys = JSON.stringify(targets.map(({ key }) => key));
  const unrouted = "target IS NULL OR target NOT IN (SELECT value FROM json_each(?))";
  const isSwitchedOff = !targets.length && readNoticeCursor(store) !== undefined;
  if (!isSwitchedOff && !store.sql(`SELECT 1 FROM notices WHERE ${unrouted}`).get(keys)) return;

  store.write(() => {
    for (const row of store
      .sql<{ notice: string }>("SELECT notice FROM notices WHERE target IS NULL ORDER BY notice ->> 'createdAt'")
      .all()) {
      const { kind }: Notice = JSON.parse(row.notice);
      const subscribed = targets.filter(({ kinds }) => kinds?.some((wanted) => wanted === kind) ?? true);
      for (const key of new Set(subscribed.map((target) => target.key)))
        store.sql("INSERT INTO notices (target, notice, next_at) VALUES (?, ?, 0)").run(key, row.notice);
    }
    store.sql(`DELETE FROM notices WHERE ${unrouted}`).run(keys);
    if (isSwitchedOff) store.sql("DELETE FROM notice_cursor").run();
  });
}

/** When this target's next delivery is due. */
export const findNextDeliveryTime = (store: Store, { key }: NoticeTarget) =>
  store.sql<{ time: number | null }>("SELECT min(next_at) AS time FROM notices WHERE target = ?").get(key)?.time ??
  null;

export function findDueDelivery(store: Store, { key }: NoticeTarget, now: number): NoticeDelivery | undefined {
  const sql = "SELECT id, tries, notice FROM notices WHERE target = ? AND next_at <= ? ORDER BY id LIMIT 1";
  const row = store.sql<Omit<NoticeDelivery, "notice"> & { notice: string }>(sql).get(key, now);
  return row && { ...row, notice: JSON.parse(row.notice) };
}

/** The target works again, so this deletes its abandoned deliveries and makes its waiting ones due now. */
export function recordDeliverySuccess(store: Store, { key }: NoticeTarget, delivery?: NoticeDelivery): void {
  store.write(() => {
    store.sql("DELETE FROM notices WHERE target = ? AND (id = ? OR next_at IS NULL)").run(key, delivery?.id);
    store.sql("UPDATE notices SET next_at = 0 WHERE target = ? AND next_at > 0").run(key);
  });
}

export function recordDeliveryFailure(
  store: Store,
  { id, tries }: NoticeDelivery,
  { why, isFinal, retryAfterMs = 0 }: { why: string; isFinal?: boolean; retryAfterMs?: number },
): void {
  const wait = isFinal ? undefined : RETRY_DELAYS_MS[tries];
  const nextAt = wait && Date.now() + Math.max(wait, Math.min(retryAfterMs, MAX_RETRY_AFTER_MS));
  store.sql("UPDATE notices SET tries = tries + 1, next_at = ?, error = ? WHERE id = ?").run(nextAt, why, id);
}

/** Each target that has failed deliveries, with the latest error. */
export function readDeliveryFailures(store: Store) {
  return store
    .sql<{ key: string; error: string; waiting: number; givenUp: number }>(
      `SELECT target AS key, error, max(id), count(next_at) AS waiting, count(*) - count(next_at) AS givenUp
       FROM notices WHERE error IS NOT NULL GROUP BY target`,
    )
    .all();
}

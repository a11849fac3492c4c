import { toIsoTime } from "../../base/units.ts";
import type { Store } from "../store/store.ts";
import type { Event, LoggedEvent } from "./event.ts";

/** Call this in the transaction that makes the change which the event describes. */
export function appendEvent(store: Store, goalId: number, { type, ...data }: Event): void {
  store
    .sql("INSERT INTO events (goal_id, time, type, data) VALUES (?, ?, ?, ?)")
    .run(goalId, Date.now(), type, JSON.stringify(data));
}

type Row = { seq: number; time: number; type: string; data: string };

const SELECT = "SELECT seq, time, type, data FROM events WHERE goal_id = ?";

function toEvent(goalId: number, { seq, time, type, data }: Row): LoggedEvent {
  return { seq, time: toIsoTime(time), goalId, type, ...JSON.parse(data) };
}

/** A goal's events after the sequence number `after`, oldest first. A limit of -1 means all. */
export function readEvents(store: Store, goalId: number, after = 0, limit = -1): LoggedEvent[] {
  const rows = store.sql<Row>(`${SELECT} AND seq > ? ORDER BY seq LIMIT ?`).all(goalId, after, limit);
  return rows.map((row) => toEvent(goalId, row));
}

/** A goal's latest events, oldest first. */
export function readLatestEvents(store: Store, goalId: number, limit: number, before = Number.MAX_SAFE_INTEGER) {
  const rows = store.sql<Row>(`${SELECT} AND seq < ? ORDER BY seq DESC LIMIT ?`).all(goalId, before, limit);
  return rows.reverse().map((row) => toEvent(goalId, row));
}

export function readEventsOfTypes(store: Store, goalId: number, types: Event["type"][]): LoggedEvent[] {
  const sql = `${SELECT} AND type IN (SELECT value FROM json_each(?)) ORDER BY seq`;
  return store
    .sql<Row>(sql)
    .all(goalId, JSON.stringify(types))
    .map((row) => toEvent(goalId, row));
}

export const readLastSeq = (store: Store) =>
  store.sql<{ seq: number | null }>("SELECT max(seq) AS seq FROM events").get()?.seq ?? 0;

/** The `goal.ended` events of all goals after this sequence number. Blocked goals have one too. */
export function readEndsAfter(store: Store, seq: number) {
  return store
    .sql<{ goalId: number; seq: number; time: number; data: string }>(
      "SELECT goal_id AS goalId, seq, time, data FROM events WHERE seq > ? AND type = 'goal.ended' ORDER BY seq",
    )
    .all(seq)
    .map(({ data, ...row }) => ({ ...(JSON.parse(data) as Extract<Event, { type: "goal.ended" }>), ...row }));
}

export function deleteEvents(store: Store, goalId: number): void {
  // The newest event of all is blanked instead of deleted. Otherwise SQLite would reuse its sequence number, and
  // readers that continue from that number would skip an event.
  const blank = "UPDATE events SET goal_id = NULL, type = '', data = '{}' WHERE goal_id = ? AND seq = ?";
  store.sql(blank).run(goalId, readLastSeq(store));
  store.sql("DELETE FROM events WHERE goal_id = ?").run(goalId);
}

export function countEvents(store: Store, goalId: number, type: Event["type"]): number {
  return store.sql<number>("SELECT count(*) FROM events WHERE goal_id = ? AND type = ?").pluck().get(goalId, type) ?? 0;
}

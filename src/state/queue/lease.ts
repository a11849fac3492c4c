import { nextStep } from "../../base/next-step.ts";
import type { Store } from "../store/store.ts";
import { moveGoal } from "./chains.ts";
import type { Ending } from "./ending.ts";
import type { Goal } from "./goal.ts";
import type { GoalResult } from "./result.ts";
import { READY } from "./status.ts";

export type Lease = Pick<Goal, "id" | "lease">;

export const LEASE_MS = 6000;
export const HEARTBEAT_MS = 2000;
export const MAX_CRASHES = 5;
export const MAX_EXPIRED_LEASES = 5;

export class LeaseLost extends Error {}

/**
 * Runs `work` in a transaction that also renews the lease. Throws `LeaseLost` if the lease is no longer the goal's.
 * Every write by a runner goes through here.
 */
export function writeUnderLease<Result>(
  store: Store,
  { id, lease }: Lease,
  elapsedMs: number,
  work: () => Result,
): Result {
  return store.write(() => {
    const { changes } = store
      .sql("UPDATE goals SET elapsed_ms = ?, lease_until = ? WHERE id = ? AND lease = ? AND status = 'running'")
      .run(Math.round(elapsedMs), Date.now() + LEASE_MS, id, lease);
    if (!changes) throw new LeaseLost(`Goal ${id} is no longer leased to this runner.`);
    return work();
  });
}

export function holdsLease(store: Store, { id, lease }: Lease): boolean {
  return (
    store.sql("SELECT 1 FROM goals WHERE id = ? AND lease = ? AND status = 'running'").get(id, lease) !== undefined
  );
}

export const hasLeaseExpired = (store: Store, id: number, now: number) =>
  store.sql("SELECT 1 FROM goals WHERE id = ? AND lease_until <= ?").get(id, now) !== undefined;

/** When the next lease expires, unless it is renewed. Null if no runner holds one. */
export const findNextExpiry = (store: Store, now: number) =>
  store
    .sql<number | null>("SELECT min(lease_until) FROM goals WHERE status = 'running' AND lease_until > ?")
    .pluck()
    .get(now) ?? null;

export function saveResult(store: Store, id: number, result: GoalResult): void {
  store.sql("UPDATE goals SET result = ? WHERE id = ?").run(JSON.stringify(result), id);
}

/**
 * Queues goals again whose leases have expired, and returns whether there were any. The leases in `alive` are exempt:
 * after the machine has slept, a lease looks expired although its runner is healthy.
 */
export function expireLeases(store: Store, now: number, alive: Lease[]): boolean {
  const expired = () =>
    store
      .sql<Lease>("SELECT id, lease FROM goals WHERE status = 'running' AND lease_until <= ?")
      .all(now)
      .filter(({ id, lease }) => !alive.some((held) => held.id === id && held.lease === lease));
  if (!expired().length) return false;

  store.write(() => {
    for (const { id } of expired()) requeueOrBlock(store, id);
  });
  return true;
}

/**
 * Blocks a goal whose lease has expired too often. A checkpoint does not reset the count, because a runner that cannot
 * record the goal's end may still write one under every lease. Blocking resets it, so a retry gets the whole limit.
 */
function requeueOrBlock(store: Store, id: number): void {
  const sql = "UPDATE goals SET expired_leases = (expired_leases + 1) % ? WHERE id = ? RETURNING expired_leases";
  const isAtLimit = store.sql<number>(sql).pluck().get(MAX_EXPIRED_LEASES, id) === 0;
  const cause = `Its runner stopped responding ${MAX_EXPIRED_LEASES} times.`;
  moveGoal(store, id, isAtLimit ? crashLoop(id, cause) : READY);
}

/** Queues the goals again that were running when the last daemon died. Call this once, when a daemon starts. */
export function recoverRunningGoals(store: Store): void {
  store.write(() => {
    const sql = "UPDATE goals SET crashes = crashes + 1 WHERE status = 'running' RETURNING id, crashes";
    for (const { id, crashes } of store.sql<{ id: number; crashes: number }>(sql).all()) {
      const cause = `The daemon died ${crashes} times in a row at one step of this goal.`;
      moveGoal(store, id, crashes < MAX_CRASHES ? READY : crashLoop(id, cause));
    }
  });
}

function crashLoop(id: number, cause: string): Ending {
  const message = `${cause} See daemon.log in the state folder.`;
  return { status: "blocked", reason: "crash_loop", message, nextSteps: [nextStep("Then", "retry", id)] };
}

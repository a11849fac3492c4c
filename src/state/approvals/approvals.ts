import { createHash } from "node:crypto";
import type { PermissionRule, Risk } from "../../base/config/permission-rule.ts";
import { toIsoTime } from "../../base/units.ts";
import type { Store } from "../store/store.ts";
import { appendEvent } from "../trace/log.ts";

/** A call that needs a person's word. */
export interface ProposedCall {
  tool: string;
  risk: Risk;
  args: Record<string, unknown>;
  why: string;
  /** The allow rules that would spare the question in future. */
  rules: PermissionRule[];
}

export interface Approval extends ProposedCall {
  id: number;
  goalId: number;
  status: "pending" | "approved" | "denied" | "expired";
  /** What the user said with a denial. */
  message: string | null;
  used: boolean;
  expiresAt: string;
}

interface Row extends Pick<Approval, "id" | "goalId" | "status" | "message"> {
  proposal: string;
  used: number;
  expiresAt: number;
}

const SELECT =
  "SELECT id, goal_id AS goalId, status, reason AS message, used, expires_at AS expiresAt, proposal FROM approvals";

function toApproval({ proposal, used, expiresAt, ...row }: Row, now: number): Approval {
  const status = !used && row.status !== "denied" && expiresAt <= now ? "expired" : row.status;
  return { ...row, ...JSON.parse(proposal), status, used: Boolean(used), expiresAt: toIsoTime(expiresAt) };
}

/** Ties an approval to one tool, one risk and exactly these arguments, in whatever order their keys come. */
export function hashToolCall({ tool, risk, args }: Pick<ProposedCall, "tool" | "risk" | "args">): string {
  const sorted = (_: string, value: unknown) =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return createHash("sha256")
    .update(JSON.stringify([tool, risk, args], sorted))
    .digest("hex");
}

export function listApprovals(store: Store, goalId: number, now = Date.now()): Approval[] {
  return store
    .sql<Row>(`${SELECT} WHERE goal_id = ? ORDER BY id`)
    .all(goalId)
    .map((row) => toApproval(row, now));
}

export function findApproval(store: Store, id: number, now = Date.now()): Approval | undefined {
  const row = store.sql<Row>(`${SELECT} WHERE id = ?`).get(id);
  return row && toApproval(row, now);
}

/** The answer that a goal has for this call, or else the open question, which is asked if it has not been. */
export function findOrRequestApproval(
  store: Store,
  goalId: number,
  ask: { binding: string; shown: ProposedCall; lifetimeMs: number },
  now = Date.now(),
): Approval {
  const rows = store.sql<Row>(`${SELECT} WHERE goal_id = ? AND binding = ? AND NOT used`).all(goalId, ask.binding);
  const existing = rows.map((row) => toApproval(row, now)).find(({ status }) => status !== "expired");
  if (existing) return existing;

  const { lastInsertRowid } = store
    .sql("INSERT INTO approvals (goal_id, binding, expires_at, proposal) VALUES (?, ?, ?, ?)")
    .run(goalId, ask.binding, now + ask.lifetimeMs, JSON.stringify(ask.shown));
  appendEvent(store, goalId, { type: "approval.requested", approvalId: Number(lastInsertRowid), tool: ask.shown.tool });
  return findOrRequestApproval(store, goalId, ask, now);
}

/** False if it is not an open question any more. */
export function answerApproval(
  store: Store,
  id: number,
  answer: { status: "approved" | "denied"; message?: string },
  now = Date.now(),
): boolean {
  const approval = findApproval(store, id, now);
  if (approval?.status !== "pending") return false;

  store.sql("UPDATE approvals SET status = ?, reason = ? WHERE id = ?").run(answer.status, answer.message, id);
  appendEvent(store, approval.goalId, { type: "approval.answered", approvalId: id, ...answer });
  return true;
}

/** An answer covers one call, once. */
export function markApprovalsUsed(store: Store, ids: number[]): void {
  for (const id of ids) store.sql("UPDATE approvals SET used = 1 WHERE id = ?").run(id);
}

/** A goal that has ended asks nothing any more, and keeps no leave that it did not use. */
export function expireApprovals(store: Store, goalId: number, now = Date.now()): void {
  store.sql("UPDATE approvals SET expires_at = min(expires_at, ?) WHERE goal_id = ? AND NOT used").run(now, goalId);
}

import { createHash } from "node:crypto";
import type { PermissionRule, Risk } from "../../base/config/permission-rule.ts";
import { toIsoTime } from "../../base/units.ts";
import type { Store } from "../store/store.ts";
import { appendEvent } from "../trace/log.ts";

/** A tool call that needs the user's approval. */
export interface ProposedCall {
  tool: string;
  risk: Risk;
  args: Record<string, unknown>;
  why: string;
  /** The `allow` rules that would let such a call run without asking. */
  rules: PermissionRule[];
}

export interface Approval extends ProposedCall {
  id: number;
  goalId: number;
  status: "pending" | "approved" | "denied" | "expired";
  /** The reason that the user gave for a denial. */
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

/** Ties an approval to one tool, one risk and exactly these arguments. The order of object keys does not matter. */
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

/**
 * Returns the goal's unused approval for this call, whether answered or pending. Creates a request if there is none.
 */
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

/** Returns false if the approval is no longer pending. */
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

/** An approval covers a single call, so a used one is not found again. */
export function markApprovalsUsed(store: Store, ids: number[]): void {
  for (const id of ids) store.sql("UPDATE approvals SET used = 1 WHERE id = ?").run(id);
}

/** Expires the pending requests and unused approvals of a goal that has ended. */
export function expireApprovals(store: Store, goalId: number, now = Date.now()): void {
  store.sql("UPDATE approvals SET expires_at = min(expires_at, ?) WHERE goal_id = ? AND NOT used").run(now, goalId);
}

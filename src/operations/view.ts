import { approvalsOf } from "../approvals/approvals.ts";
import { nextStep } from "../base/next-step.ts";
import { spendingOf } from "../budgets/spending.ts";
import { isSelfHosted } from "../config/billing.ts";
import { modelsOf } from "../config/environment.ts";
import { isoTime } from "../config/units.ts";
import { awaitsApproval, type Goal } from "../queue/goal.ts";
import { pullRequestOf } from "../queue/pull-requests.ts";
import { NO_RESULT } from "../queue/result.ts";
import type { Store } from "../store/store.ts";

export type GoalView = ReturnType<typeof viewOf>;

/** A goal as every door shows it. These names are public. */
export function viewOf(store: Store, goal: Goal) {
  const { id, text, project, priority, status, reason, elapsedMs, scheduleId, spec } = goal;
  const { evidence, commit, attempts, checks, receipt, answer, subtasks, cache, team, memory } =
    goal.result ?? NO_RESULT;
  const branch = goal.review?.action === "discarded" ? null : (goal.result?.branch ?? null);
  const { knownCostUsd, ...usage } = spendingOf(store, id);
  const { maxCost, timeout, ...limits } = spec.limits;

  const approvals = approvalsOf(store, id);
  const hasLapsed = awaitsApproval(goal) && !approvals.some((approval) => approval.status === "pending");
  const message = hasLapsed ? "Its request for approval has expired." : goal.message;
  const nextSteps = hasLapsed ? [nextStep("To go on", "retry", id)] : goal.nextSteps;

  return {
    id,
    text,
    project,
    priority,
    scheduleId,
    status,
    reason,
    message,
    nextSteps,
    evidence,
    branch,
    answer,
    attempts,
    subtasks: subtasks.map((each) =>
      each.status === "running" && status !== "running" ? { ...each, status: "queued" as const } : each,
    ),
    checks,
    approvals,
    usage,
    cache,
    team,
    memory,
    model: spec.request.run || spec.request.executor ? null : (spec.model?.spec ?? null),
    selfHosted: Boolean(spec.model) && modelsOf(spec).every((choice) => !choice.price && isSelfHosted(choice)),
    mayUseOutsideAgent: spec.teams.some(
      ({ name, executor }) => executor && name === (team ?? spec.request.team ?? name),
    ),
    limits: { ...limits, maxCostUsd: maxCost, timeoutMs: timeout },
    review: goal.review?.action ?? null,
    pullRequest: pullRequestOf(store, goal),
    changed: commit !== null,
    uncommittedStart: spec.snapshot.hasUncommitted,
    key: goal.key,
    after: goal.afterId,
    resumeAt: isoTime(goal.resumeAt),
    receipt,
    elapsedMs,
    createdAt: isoTime(goal.createdAt),
    startedAt: isoTime(goal.startedAt),
    finishedAt: isoTime(goal.finishedAt),
  };
}

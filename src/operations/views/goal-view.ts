import { isSelfHosted } from "../../base/config/billing.ts";
import { listModelChoices } from "../../base/config/environment.ts";
import { nextStep } from "../../base/next-step.ts";
import { toIsoTime } from "../../base/units.ts";
import { listApprovals } from "../../state/approvals/approvals.ts";
import { sumGoalSpending } from "../../state/budgets/spending.ts";
import { awaitsApproval, type Goal, getTitle } from "../../state/queue/goal.ts";
import { hasLeaseExpired } from "../../state/queue/lease.ts";
import { findPullRequest, listWaysToAnswer, type PullRequest } from "../../state/queue/pull-requests.ts";
import { EMPTY_RESULT } from "../../state/queue/result.ts";
import { findLatestRevision } from "../../state/queue/revisions.ts";
import { listSuggestions } from "../../state/queue/suggestions.ts";
import type { Store } from "../../state/store/store.ts";
import { maskCommandSecrets } from "../../state/trace/redact.ts";

export type GoalView = ReturnType<typeof toGoalView>;
export type GoalState = ReturnType<typeof toGoalState>;

/** The fields that say how a goal stands. */
export const toGoalState = (store: Store, { id, status, reason, result, review }: Goal) => ({
  status,
  reason,
  /** It counts as running, but the process that ran it is gone. The next daemon takes it up. */
  interrupted: status === "running" && hasLeaseExpired(store, id, Date.now()),
  evidence: result?.evidence ?? null,
  review: review?.action ?? null,
});

/** A goal as every front end shows it. The field names are public API. */
export function toGoalView(store: Store, goal: Goal) {
  const { id, text, project, priority, status, elapsedMs, scheduleId, spec } = goal;
  const { commit, attempts, checks, receipt, answer, subtasks, cache, team, memory } = goal.result ?? EMPTY_RESULT;
  const branch = goal.review?.action === "discarded" ? null : (goal.result?.branch ?? null);
  const { knownCostUsd, ...usage } = sumGoalSpending(store, id);
  const { maxCost, timeout, ...limits } = spec.limits;

  const suggestions = listSuggestions(store, goal);
  const hasExpired = awaitsApproval(goal) && !findPendingApproval(store, goal);
  const pullRequest = findPullRequest(store, goal);
  const question = pullRequest?.goalId === id && pullRequest.status === "open" && pullRequest.following?.question;
  const { message, nextSteps } =
    (hasExpired && {
      message: "Its request for approval has expired.",
      nextSteps: [nextStep("To go on", "retry", id)],
    }) ||
    (question && { message: question, nextSteps: listWaysToAnswer(id) }) ||
    goal;

  return {
    id,
    text,
    title: getTitle(goal),
    summary: goal.result?.summary ?? null,
    suggestions: suggestions.map(({ text }) => text),
    openSuggestions: suggestions.filter(({ isOpen }) => isOpen).map(({ number, text }) => ({ number, text })),
    project,
    priority,
    scheduleId,
    ...toGoalState(store, goal),
    message,
    nextSteps,
    branch,
    answer,
    metric: goal.result?.metric ?? null,
    attempts,
    subtasks: subtasks.map((each) =>
      each.status === "running" && status !== "running" ? { ...each, status: "queued" as const } : each,
    ),
    checks,
    approvals: listApprovals(store, id),
    usage,
    cache,
    team,
    memory,
    model: spec.request.run || spec.request.executor ? null : (spec.model?.spec ?? null),
    selfHosted: Boolean(spec.model) && listModelChoices(spec).every((choice) => !choice.price && isSelfHosted(choice)),
    mayUseOutsideAgent: spec.teams.some(
      ({ name, executor }) => executor && name === (team ?? spec.request.team ?? name),
    ),
    limits: { ...limits, maxCostUsd: maxCost, timeoutMs: timeout },
    run: spec.request.run ? maskCommandSecrets(spec, spec.request.run) : null,
    discardReason: (goal.review?.action === "discarded" && goal.review.why) || null,
    pullRequest: pullRequest && toPullRequestView(pullRequest),
    changed: commit !== null,
    uncommittedStart: spec.snapshot.hasUncommitted,
    key: goal.key,
    after: goal.afterId,
    revises: goal.revisesId,
    revisedBy: (goal.review && findLatestRevision(store, goal)?.id) ?? null,
    issue: spec.request.issue?.url ?? null,
    resumeAt: toIsoTime(goal.resumeAt),
    receipt,
    elapsedMs,
    createdAt: toIsoTime(goal.createdAt),
    startedAt: toIsoTime(goal.startedAt),
    finishedAt: toIsoTime(goal.finishedAt),
  };
}

const toPullRequestView = ({ status, url, branch, base, error, goalId, following }: PullRequest) => ({
  status,
  url,
  branch,
  base,
  error,
  goalId,
  untilMerged: following && { roundsLeft: following.roundsLeft, needsYou: following.question !== null },
});

/** The approval that a blocked goal is waiting for, unless it has expired. */
export function findPendingApproval(store: Store, goal: Goal) {
  if (!awaitsApproval(goal)) return undefined;
  return listApprovals(store, goal.id).findLast(({ status }) => status === "pending");
}

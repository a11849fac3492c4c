import type { RetryState } from "../../attempt/checkpoint-table.ts";
import type { AttemptSpec } from "../../attempt/spec.ts";
import { setupProblem } from "../../state/queue/ending.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { findKept } from "./best-work.ts";

/** Describes the next attempt: who makes it, which tree it starts from, and what feedback it gets. */
export function buildAttemptSpec(
  { goal, context, scope, metric, writer }: Pick<GoalRun, "goal" | "context" | "scope" | "metric" | "writer">,
  { next: number, from, feedback, escalations, tried = [] }: RetryState,
): AttemptSpec {
  const { round, settings, model, strongerModel, reviewerModel } = goal.spec;
  const team = scope.teams[escalations.includes("team") ? 1 : 0] ?? scope.teams[0];
  if (!team) throw setupProblem(`The team ${goal.spec.request.team} no longer exists.`);

  const request = { ...goal.spec.request, executor: goal.spec.request.executor ?? team.executor };
  return {
    number,
    round,
    executor: chooseExecutor(number, request),
    team,
    model: escalations.includes("model") ? strongerModel?.spec : undefined,
    reviewer: { model: reviewerModel?.spec, contextWindow: (reviewerModel ?? model)?.contextWindow },
    subtask: scope.subtask,
    canInstall: Boolean(settings.setup),
    text: goal.text,
    request,
    checks: context.checks,
    metric: metric && {
      ...metric,
      before: writer.result().metric?.before ?? 0,
      best: findKept({ writer })?.work,
      tried,
    },
    probeBudgetMs: settings.probeBudget,
    start: context.start,
    from,
    feedback,
    learnings: [],
  };
}

function chooseExecutor(number: number, { run, executor }: AttemptSpec["request"]): AttemptSpec["executor"] {
  if (number === 0) return "fixers";
  if (run) return "command";
  return executor ? "custom" : "agent";
}

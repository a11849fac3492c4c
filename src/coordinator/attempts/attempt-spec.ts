import { matchesTool } from "../../agent/policy/hooks.ts";
import type { RetryState } from "../../attempt/checkpoint-table.ts";
import { type AttemptSpec, getMustPassChecks } from "../../attempt/spec.ts";
import { setupProblem } from "../../state/queue/ending.ts";
import { getTaskText } from "../../state/queue/goal.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { findKept } from "./best-work.ts";

/** The subtasks of a plan divide this share among them. */
const CHEAPER_SHARE_OF_STEPS = 0.3;

/** Describes the next attempt: who makes it, which tree it starts from, and what feedback it gets. */
export function buildAttemptSpec(
  { goal, background, context, scope, metric, writer }: GoalRun,
  { next: number, from, feedback, escalations, tried = [] }: RetryState,
): AttemptSpec {
  const { round, revision, settings, limits, model, cheaperModel, strongerModel, reviewerModel, otherModels } =
    goal.spec;
  const team = scope.teams[escalations.includes("team") ? 1 : 0] ?? scope.teams[0];
  if (!team) throw setupProblem(`The team ${goal.spec.request.team} no longer exists.`);

  const request = { ...goal.spec.request, executor: goal.spec.request.executor ?? team.executor };
  const executor = chooseExecutor(number, request);
  // Only an aimed check is a strong enough judge of a weaker model's work.
  const isAimed =
    !metric &&
    !revision &&
    getMustPassChecks({ checks: context.checks, subtask: scope.subtask }).some(({ role }) => role === "until");
  const isCheaper = number === 1 && executor === "agent" && isAimed && cheaperModel && !team.model;
  const hasHookFor = (tool: string) =>
    [...settings.hooks.beforeTool, ...settings.hooks.afterTool].some((hook) => matchesTool(hook, tool));
  const chosen = isCheaper ? cheaperModel : escalations.includes("model") ? strongerModel : undefined;
  return {
    number,
    round,
    executor,
    team,
    model: chosen?.spec,
    contextWindow: (chosen ?? otherModels.find(({ spec }) => spec === team.model) ?? model)?.contextWindow,
    cheaperSteps: isCheaper
      ? Math.ceil((limits.maxSteps * CHEAPER_SHARE_OF_STEPS) / Math.max(1, writer.result().subtasks.length))
      : undefined,
    hasReadHooks: hasHookFor("read_file"),
    hasEditHooks: hasHookFor("edit_file") || hasHookFor("write_file"),
    formatter: settings.formatter,
    reviewer: { model: reviewerModel?.spec, contextWindow: (reviewerModel ?? model)?.contextWindow },
    subtask: scope.subtask,
    canInstall: Boolean(settings.setup),
    text: getTaskText(goal),
    background,
    revision: revision && {
      kind: revision.kind,
      tree: revision.tree,
      conflicts: revision.conflicts,
      hasFeedback: Boolean(revision.feedback),
    },
    request,
    checks: context.checks,
    relatedChecks: context.relatedChecks,
    metric: metric && {
      ...metric,
      before: writer.result().metric?.before ?? 0,
      best: findKept({ writer })?.work,
    },
    probeBudgetMs: settings.probeBudget,
    start: context.start,
    from,
    feedback,
    tried,
    learnings: [],
  };
}

function chooseExecutor(number: number, { run, executor }: AttemptSpec["request"]): AttemptSpec["executor"] {
  if (number === 0) return "fixers";
  if (run) return "command";
  return executor ? "custom" : "agent";
}

import type { PlannedSubtask } from "../../agent/tools/submit-plan.ts";
import type { Subtask } from "../../attempt/checkpoint-table.ts";
import type { AttemptPorts } from "../../attempt/ports.ts";
import type { AttemptSpec } from "../../attempt/spec.ts";
import { renderPrompt } from "../../base/package-files.ts";
import type { ProjectFiles } from "../../checks/ecosystem.ts";
import { selectGoalChecks } from "../../checks/select-checks.ts";
import { planWithCache } from "../reuse/plans.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { askPlanner } from "./planner.ts";
import { splitFindings } from "./split-findings.ts";

const LARGE_GOAL_LENGTH = 800;
const LARGE_GOAL_LIST_ITEMS = 4;

/**
 * Returns the subtasks that an attempt is split into, or none. Only a goal's first attempt and an attempt that is stuck
 * are planned. The plan is saved, so a resumed attempt gets the same one.
 */
export async function choosePlan(
  run: GoalRun,
  spec: AttemptSpec,
  ports: AttemptPorts,
  isReplanning: boolean,
): Promise<Subtask[]> {
  if (spec.executor === "fixers" || spec.executor === "command") return [];
  const saved = ports.checkpoints(`plan-${spec.number}`);
  if (saved.steps[0]) return saved.steps.flat();

  const mode = spec.request.plan;
  const isSmall = mode === "auto" && (spec.team.readOnly || spec.revision);
  const isFirst = spec.number === 1 && !spec.subtask && mode !== "never" && !isSmall;
  let plan = isFirst && mode === "auto" ? await splitFindings(spec, ports, run.context.workspaceConfig.repository) : [];
  const isWorthPlanning = mode !== "auto" || (spec.executor === "agent" && isLargeGoal(spec.text));
  const needsPlanner = isReplanning || (isFirst && !plan.length && isWorthPlanning);

  if (needsPlanner) {
    const ask = (background: string) => askPlanner(run, spec, ports, background);
    const planned = isReplanning
      ? await ask(renderPrompt("stuck", { feedback: spec.feedback }))
      : await planWithCache(run, spec, ask);
    plan = await Promise.all(planned.map((subtask) => toSubtask(subtask, spec.team.name, run.context.files)));
  }
  if (plan.length || needsPlanner) saved.add(plan);
  return plan;
}

const isLargeGoal = (text: string) =>
  text.length > LARGE_GOAL_LENGTH || (text.match(/^\s*([-*]|\d+[.)]) /gm)?.length ?? 0) >= LARGE_GOAL_LIST_ITEMS;

async function toSubtask(
  { depends_on: dependsOn, team, check, ...subtask }: PlannedSubtask,
  defaultTeam: string,
  files: ProjectFiles,
): Promise<Subtask> {
  const { checks } = await selectGoalChecks({ text: "", until: [], check: check?.trim() ? [check] : [] }, [], files);
  return { ...subtask, team: team ?? defaultTeam, dependsOn, checks };
}

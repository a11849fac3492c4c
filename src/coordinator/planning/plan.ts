import type { PlannedSubtask } from "../../agent/tools/submit-plan.ts";
import type { Subtask } from "../../attempt/checkpoint-table.ts";
import type { AttemptPorts } from "../../attempt/ports.ts";
import type { AttemptSpec } from "../../attempt/spec.ts";
import { renderPrompt } from "../../base/package-files.ts";
import { formatCount } from "../../base/units.ts";
import { listProblems } from "../../checks/check.ts";
import type { ProjectFiles } from "../../checks/ecosystem.ts";
import { selectGoalChecks } from "../../checks/select-checks.ts";
import { planWithCache } from "../reuse/plans.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { askPlanner } from "./planner.ts";

const LARGE_GOAL_LENGTH = 800;
const LARGE_GOAL_LIST_ITEMS = 4;
const MIN_FINDINGS_TO_SPLIT = 100;
const FINDINGS_PER_SUBTASK = 40;
const MAX_GROUPS = 20;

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
  if (saved.steps[0]) return saved.steps[0];

  const mode = spec.request.plan;
  const isFirst = spec.number === 1 && !spec.subtask && !spec.team.readOnly && mode !== "never";
  let plan = isFirst && mode === "auto" ? await splitByFile(spec, ports) : [];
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

/** Splits a large number of compiler or linter findings into groups of files. This needs no planner. */
async function splitByFile(spec: AttemptSpec, ports: AttemptPorts): Promise<Subtask[]> {
  const aimed = spec.checks.filter(({ role, kind }) => role === "until" && kind !== "test" && kind !== "other");
  const counts = new Map<string, number>();
  for (const check of aimed) {
    const result = await ports.check(check, spec.from);
    // If the tool stopped early or a finding has no file, the check cannot tell when one group is done.
    if (result.stoppedEarly) return [];
    for (const { file } of listProblems(check, result)) {
      if (!file) return [];
      counts.set(file, (counts.get(file) ?? 0) + 1);
    }
  }

  const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
  if (total < MIN_FINDINGS_TO_SPLIT) return [];

  const maxPerGroup = Math.max(FINDINGS_PER_SUBTASK, total / MAX_GROUPS);
  const groups: { files: string[]; count: number }[] = [];
  for (const [file, count] of [...counts].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const last = groups.at(-1);
    if (!last || last.count + count > maxPerGroup) groups.push({ files: [file], count });
    else Object.assign(last, { files: [...last.files, file], count: last.count + count });
  }
  if (groups.length < 2) return [];

  return groups.map(({ files, count }, index) => ({
    id: String(index + 1),
    title: `${formatCount(count, "finding")} in ${files[0]}${files.length > 1 ? ` and ${formatCount(files.length - 1, "more file")}` : ""}`,
    instructions: `Fix the findings in ${files.join(", ")}.`,
    team: spec.team.name,
    dependsOn: [],
    checks: aimed.map((check) => ({ ...check, scope: files })),
  }));
}

async function toSubtask(
  { depends_on: dependsOn, team, check, ...subtask }: PlannedSubtask,
  defaultTeam: string,
  files: ProjectFiles,
): Promise<Subtask> {
  const { checks } = await selectGoalChecks({ text: "", until: [], check: check?.trim() ? [check] : [] }, [], files);
  return { ...subtask, team: team ?? defaultTeam, dependsOn, checks };
}

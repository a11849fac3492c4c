import { Conversation } from "../../agent/conversation.ts";
import { runUntilSubmitted } from "../../agent/run-until-submitted.ts";
import { createSubmitPlanTool, type PlannedSubtask } from "../../agent/tools/submit-plan.ts";
import type { AttemptSpec } from "../../attempt/executors/executor.ts";
import { buildTaskPrompt } from "../../attempt/executors/task-prompt.ts";
import { renderPrompt } from "../../base/package-files.ts";
import { formatCount } from "../../base/units.ts";
import { type Check, listProblems } from "../../checks/check.ts";
import { selectGoalChecks } from "../../checks/select-checks.ts";
import { Halt } from "../../state/queue/ending.ts";
import { Workspace } from "../../workspace/workspace.ts";
import { planWithCache } from "../reuse/plans.ts";
import type { GoalRun } from "../setup/goal-run.ts";

export interface Subtask {
  id: string;
  title: string;
  instructions: string;
  team: string;
  dependsOn: string[];
  /** Its own definition of done. */
  checks: Check[];
}

const LARGE_GOAL_LENGTH = 800;
const LARGE_GOAL_LIST_ITEMS = 4;
const MIN_FINDINGS_TO_SPLIT = 100;
const FINDINGS_PER_SUBTASK = 40;
const MAX_GROUPS = 20;

/** The subtasks that an attempt is to be split into, or none. Once made, a plan is kept. */
export async function choosePlan(run: GoalRun, spec: AttemptSpec, isStuck: boolean): Promise<Subtask[]> {
  const saved = run.ports.checkpoints<Subtask[]>(`plan-${spec.number}`);
  if (saved.steps[0]) return saved.steps[0];

  const { plan: mode } = spec.request;
  const isOpening = spec.number === 1 && !spec.part && !spec.team.readOnly && mode !== "never";
  const byFile = isOpening && mode === "auto" ? await splitByFile(run, spec) : [];
  const wantsPlanner =
    isStuck ||
    (isOpening && !byFile.length && (mode !== "auto" || (spec.executor === "agent" && isLargeGoal(spec.text))));

  const planned = async () => {
    const subtasks = isStuck
      ? await askPlanner(run, spec, renderPrompt("stuck", { feedback: spec.feedback }))
      : await planWithCache(run, spec, (example) => askPlanner(run, spec, example));
    return Promise.all(subtasks.map((subtask) => toSubtask(run, spec, subtask)));
  };
  const plan = wantsPlanner ? await planned() : byFile;
  if (plan.length || wantsPlanner) saved.add(plan);
  return plan;
}

const isLargeGoal = (text: string) =>
  text.length > LARGE_GOAL_LENGTH || (text.match(/^\s*([-*]|\d+[.)]) /gm)?.length ?? 0) >= LARGE_GOAL_LIST_ITEMS;

/** Hundreds of a compiler's or linter's findings need no planner: each group of files answers for its own. */
async function splitByFile({ ports, checks }: GoalRun, spec: AttemptSpec): Promise<Subtask[]> {
  const aimed = checks.filter(({ role, kind }) => role === "until" && kind !== "test" && kind !== "other");
  const counts = new Map<string, number>();
  for (const check of aimed) {
    const result = await ports.check(check, spec.from);
    // Behind a syntax error or a failure with no file, no part could be told to be done.
    if (result.stoppedEarly || listProblems(check, result).some(({ file }) => !file)) return [];
    for (const { file } of listProblems(check, result)) counts.set(file ?? "", (counts.get(file ?? "") ?? 0) + 1);
  }

  const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
  const share = Math.max(FINDINGS_PER_SUBTASK, total / MAX_GROUPS);
  const groups: { files: string[]; count: number }[] = [];
  for (const [file, count] of total < MIN_FINDINGS_TO_SPLIT ? [] : [...counts].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const last = groups.at(-1);
    if (!last || last.count + count > share) groups.push({ files: [file], count });
    else Object.assign(last, { files: [...last.files, file], count: last.count + count });
  }

  return (groups.length > 1 ? groups : []).map(({ files, count }, index) => ({
    id: String(index + 1),
    title: `${formatCount(count, "finding")} in ${files[0]}${files.length > 1 ? ` and ${formatCount(files.length - 1, "more file")}` : ""}`,
    instructions: `Fix the findings in ${files.join(", ")}.`,
    team: spec.team.name,
    dependsOn: [],
    checks: aimed.map((check) => ({ ...check, scope: files })),
  }));
}

/** A planner that gives no plan is no reason to give up: the goal is then attempted whole. */
async function askPlanner(run: GoalRun, spec: AttemptSpec, background: string): Promise<PlannedSubtask[]> {
  const { ports, workspaceConfig } = run;
  const signal = ports.deadline;
  const conversation = new Conversation(ports.checkpoints(`planner-${spec.round}-${spec.number}`));
  const teams = ports.teams.map(({ name, description }) => `- ${name}: ${description}`).join("\n");
  const tool = createSubmitPlanTool(
    ports.teams.map(({ name }) => name),
    ports.gate.hooks,
  );

  return Workspace.with(workspaceConfig, spec.from, { purpose: "work", signal }, async (workspace) => {
    if (!conversation.messages.length) {
      const opening = await buildTaskPrompt({ ...spec, feedback: "" }, ports, workspace);
      conversation.add({ message: { role: "user", text: `${opening}\n\n${ports.redact(background)}`.trimEnd() } });
    }

    const planner = {
      ...ports,
      role: "planner",
      system: renderPrompt("planner", { teams }),
      conversation,
      workspace,
      signal,
    };
    for (;;) {
      const plan = await runUntilSubmitted(planner, tool, "no-plan");
      const objection = spec.request.plan === "review" && (await requestPlanReview(run, plan?.subtasks));
      if (!objection) return plan?.subtasks ?? [];
      await ports.gate.use([objection.id], () => conversation.add({ message: { role: "user", text: objection.text } }));
    }
  });
}

/** Halts until the user has seen the plan. Gives their objection, if they have one. */
async function requestPlanReview(
  { ports, goal }: GoalRun,
  subtasks: PlannedSubtask[] | undefined,
): Promise<{ id: number; text: string } | undefined> {
  if (!subtasks)
    throw new Halt({
      status: "failed",
      reason: "error",
      message: `The planner gave no plan to review in goal ${goal.id}.`,
    });

  const proposal = {
    tool: "submit_plan",
    risk: "internal_draft" as const,
    args: { subtasks },
    why: "you asked to review the plan",
    rules: [],
  };
  const { id, status, message } = await ports.gate.approval(proposal, "plan_review");
  return status === "approved"
    ? undefined
    : { id, text: `The user turned this plan down${message ? `: ${message}` : "."} Submit another.` };
}

async function toSubtask(
  { files }: GoalRun,
  spec: AttemptSpec,
  { depends_on: dependsOn, team, check, ...subtask }: PlannedSubtask,
): Promise<Subtask> {
  const { checks } = await selectGoalChecks({ text: "", until: [], check: check?.trim() ? [check] : [] }, [], files);
  return { ...subtask, team: team ?? spec.team.name, dependsOn, checks };
}

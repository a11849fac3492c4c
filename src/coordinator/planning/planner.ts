import { Conversation } from "../../agent/conversation.ts";
import { runUntilSubmitted } from "../../agent/run-until-submitted.ts";
import type { ToolGate } from "../../agent/tools/call.ts";
import { createSubmitPlanTool, type PlannedSubtask } from "../../agent/tools/submit-plan.ts";
import { buildTaskPrompt } from "../../attempt/executors/brief/index.ts";
import type { AttemptPorts } from "../../attempt/ports.ts";
import type { AttemptSpec } from "../../attempt/spec.ts";
import { renderPrompt } from "../../base/package-files.ts";
import { Halt } from "../../state/queue/ending.ts";
import { Workspace } from "../../workspace/workspace.ts";
import type { GoalRun } from "../setup/goal-run.ts";

/** Asks a model to split the work. If it submits no plan, the result is empty, and the work is attempted whole. */
export async function askPlanner(
  { goal, context }: Pick<GoalRun, "goal" | "context">,
  spec: AttemptSpec,
  ports: AttemptPorts,
  background: string,
): Promise<PlannedSubtask[]> {
  // A goal that asks for an answer must not change files through a subtask.
  const teams = ports.teams.filter(({ readOnly }) => readOnly || !spec.team.readOnly);
  const { ask, gate, notes, record, redact, deadline: signal } = ports;
  const conversation = new Conversation(ports.checkpoints(`planner-${spec.round}-${spec.number}`));
  const addUserMessage = (text: string) => conversation.add({ message: { role: "user", text } });
  const teamList = teams.map(({ name, description }) => `- ${name}: ${description}`).join("\n");
  const teamNames = teams.map(({ name }) => name);
  const tool = createSubmitPlanTool(teamNames, gate.hooks);

  return Workspace.with(context.workspaceConfig, spec.from, { purpose: "work", signal }, async (workspace) => {
    if (!conversation.messages.length) {
      const task = await buildTaskPrompt({ ...spec, feedback: "" }, ports, workspace);
      addUserMessage(`${task}\n\n${redact(background)}`.trimEnd());
    }

    const system = renderPrompt("planner", { teams: teamList });
    const planner = { role: "planner", system, conversation, workspace, signal, ask, gate, notes, record, redact };
    for (;;) {
      const plan = await runUntilSubmitted(planner, tool, "no-plan");
      if (spec.request.plan !== "review") return plan?.subtasks ?? [];
      if (!plan) {
        const message = `The planner gave no plan to review in goal ${goal.id}.`;
        throw new Halt({ status: "failed", reason: "error", message });
      }

      const { id, status, message } = await requestPlanReview(gate, plan.subtasks);
      if (status === "approved") return plan.subtasks;
      const objection = `The user turned this plan down${message ? `: ${message}` : "."} Submit another.`;
      await gate.useApprovals([id], () => addUserMessage(objection));
    }
  });
}

/** Blocks the goal until the user has approved or denied the plan. When the goal resumes, it returns the decision. */
const requestPlanReview = (gate: ToolGate, subtasks: PlannedSubtask[]) =>
  gate.approval(
    { tool: "submit_plan", risk: "internal_draft", args: { subtasks }, why: "you asked to review the plan", rules: [] },
    "plan_review",
  );

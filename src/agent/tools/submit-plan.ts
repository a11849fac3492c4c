import { z } from "zod";
import { authorise } from "../policy/authorise.ts";
import type { RunHooks } from "../policy/hooks.ts";
import { runCommandTool } from "./run-command.ts";
import { defineTool, type ToolContext, ToolError } from "./tool.ts";

const MAX_SUBTASKS = 30;

const text = (max: number) => z.string().trim().min(1).max(max);
const id = z.coerce.string().trim().min(1).max(40);
const subtask = z.object({
  id,
  title: text(200),
  instructions: text(8000),
  depends_on: z.array(id).default([]),
  team: z.string().optional(),
  check: z.string().max(2000).optional().describe("A command that passes once this subtask is done."),
});

export type PlannedSubtask = z.output<typeof subtask>;

export const createSubmitPlanTool = (teams: string[], hooks: RunHooks) =>
  defineTool({
    name: "submit_plan",
    description: "Give the plan. This ends your work.",
    schema: z.object({ subtasks: z.array(subtask) }),
    risk: "read_only",
    submits: true,

    async run({ subtasks }, context) {
      const problem = findPlanError(subtasks, teams) ?? (await findForbiddenCheck(subtasks, hooks, context));
      if (problem) throw new ToolError(`The plan was not taken: ${problem}. Submit it again.`);
      return "Received.";
    },
  });

function findPlanError(subtasks: PlannedSubtask[], teams: string[]): string | undefined {
  if (!subtasks.length) return "it is empty";
  if (subtasks.length > MAX_SUBTASKS) return `it has ${subtasks.length} subtasks, and the limit is ${MAX_SUBTASKS}`;

  const ids = subtasks.map((each) => each.id);
  for (const [index, { id, team, depends_on }] of subtasks.entries()) {
    const unknown = depends_on.find((other) => !ids.includes(other));
    if (ids.indexOf(id) !== index) return `two subtasks have the id "${id}"`;
    if (unknown) return `"${id}" depends on "${unknown}", which is unknown`;
    if (team && !teams.includes(team)) return `there is no team "${team}"; the teams are ${teams.join(", ")}`;
  }

  // Repeatedly remove the subtasks that can start. Any that remain are in a cycle, or depend on one.
  let left = subtasks;
  for (let before = 0; left.length !== before; ) {
    const waiting = left.map((each) => each.id);
    before = left.length;
    left = left.filter(({ depends_on }) => depends_on.some((other) => waiting.includes(other)));
  }
  return left.length ? `there is a cycle among ${left.map((each) => `"${each.id}"`).join(", ")}` : undefined;
}

/** A subtask's check is a command that the model wrote, so the rules and hooks must allow it without an approval. */
async function findForbiddenCheck(
  subtasks: PlannedSubtask[],
  hooks: RunHooks,
  { workspace, permissions, signal }: ToolContext,
) {
  const { name: tool, risk } = runCommandTool;
  for (const args of subtasks.flatMap(({ check }) => (check ? { command: check } : []))) {
    const { verdict, why } = authorise(
      { tool, risk, targets: [], ...(await runCommandTool.examine?.(args, workspace)) },
      permissions,
    );
    if (verdict !== "allow") return `the check \`${args.command}\` may not run, as ${why}`;

    const answer = await hooks({ event: "beforeTool", tool, risk, args }, signal);
    if ("veto" in answer) return `the check \`${args.command}\` may not run: ${answer.veto}`;
    if (answer.args.command !== args.command)
      return `the check \`${args.command}\` has to read \`${answer.args.command}\``;
  }
  return undefined;
}

import { Conversation, type ReplayableCall } from "../../agent/conversation.ts";
import { type AgentResult, runAgent } from "../../agent/loop.ts";
import { parseToolArgs } from "../../agent/tools/call.ts";
import { AGENT_TOOLS } from "../../agent/tools/index.ts";
import { type ToolContext, ToolError } from "../../agent/tools/tool.ts";
import { nextStep } from "../../base/next-step.ts";
import type { AttemptPorts } from "../ports.ts";
import type { AttemptSpec } from "../spec.ts";
import { type Executor, type ExecutorResult, workInWorkspace } from "./executor.ts";
import { buildTaskPrompt } from "./task-prompt.ts";
import { createTeamAgent } from "./team-agent.ts";

const NO_TOOL_CALL_HINT = {
  hint: "The model made no tool call.",
  nextSteps: [nextStep("To see whether it can call tools", "doctor")],
};

export const loadConversation = ({ number }: Pick<AttemptSpec, "number">, ports: Pick<AttemptPorts, "checkpoints">) =>
  new Conversation(ports.checkpoints(`worker-${number}`));

/** Does the work with a model and its tools. After a restart, it resumes from the conversation's last checkpoint. */
export const agentExecutor: Executor = async (spec, ports) => {
  const conversation = loadConversation(spec, ports);
  const { workspaceConfig } = await ports.install(spec.from);
  const signal = ports.deadline;

  const result = await workInWorkspace(workspaceConfig, conversation.tree ?? spec.from, signal, async (workspace) => {
    workspace.lostEarlier = conversation.notCarried;
    await replayEdits(conversation.edits, { workspace, permissions: ports.gate.permissions, signal });
    if (!conversation.messages.length)
      conversation.add({ message: { role: "user", text: await buildTaskPrompt(spec, ports, workspace) } });

    const tools = await ports.tools();
    const agent = createTeamAgent({ team: spec.team, tools, conversation, workspace, signal }, spec, ports);
    const report = toReport(await runAgent(agent));
    const work = {
      tree: (!spec.team.readOnly && conversation.tree) || spec.from,
      notCarried: conversation.notCarried,
      ...report,
    };
    const hasCalledTool = conversation.messages.some(({ role }) => role === "tool");

    // A rejection only names the failing check. The hint adds why the agent stopped early.
    if (work.ending === "failed") return { ...work, hint: work.report };
    return hasCalledTool ? work : { ...work, ...NO_TOOL_CALL_HINT };
  });
  return { ...result, notesRead: conversation.notesRead };
};

async function replayEdits(edits: ReplayableCall[], context: ToolContext): Promise<void> {
  for (const { name, args } of edits) {
    const tool = AGENT_TOOLS.find((each) => each.name === name);
    await tool?.run(parseToolArgs(tool, args), context).catch((error: unknown) => {
      // An edit fails if its file is ignored by git, because such a file is in no saved tree. It is skipped.
      if (!(error instanceof ToolError)) throw error;
    });
  }
}

function toReport(result: AgentResult): Omit<ExecutorResult, "tree"> {
  switch (result.how) {
    case "replied":
      return { report: result.text.trim(), ending: /^\W*CANNOT\W*:/m.test(result.text) ? "refused" : "finished" };
    case "refused":
      return { report: result.text.trim() || "The model refused the request.", ending: "refused" };
    case "cut_off":
      return {
        report: "The model's replies kept being cut off. Raise `maxOutputTokens` for it in the settings.",
        ending: "failed",
      };
    default:
      return { report: "The agent was stopped, because it kept repeating itself.", ending: "failed" };
  }
}

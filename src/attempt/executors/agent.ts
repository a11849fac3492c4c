import { Conversation, type ReplayableCall } from "../../agent/conversation.ts";
import { type AgentResult, runAgent } from "../../agent/loop.ts";
import { parseToolArgs } from "../../agent/tools/call.ts";
import { AGENT_TOOLS } from "../../agent/tools/index.ts";
import { type ToolContext, ToolError } from "../../agent/tools/tool.ts";
import { Workspace } from "../../workspace/workspace.ts";
import { type AttemptPorts, type AttemptSpec, type Executor, type ExecutorResult, runUntilLimit } from "./executor.ts";
import { buildTaskPrompt } from "./task-prompt.ts";
import { createTeamAgent } from "./team-agent.ts";

const NO_TOOL_CALL_HINT = "The model made no tool call. `goal doctor` tells whether it can.";

export const loadConversation = ({ number }: Pick<AttemptSpec, "number">, ports: AttemptPorts) =>
  new Conversation(ports.checkpoints(`worker-${number}`));

/** Does the work with a model and its tools. After a restart it goes on from its last step. */
export const agentExecutor: Executor = async (spec, ports) => {
  const conversation = loadConversation(spec, ports);
  const { workspaceConfig } = await ports.install(spec.from);
  const signal = ports.deadline;

  const result = await Workspace.with(
    workspaceConfig,
    conversation.tree ?? spec.from,
    { purpose: "work", signal },
    (workspace) =>
      runUntilLimit(workspace, async () => {
        workspace.lostEarlier = conversation.notCarried;
        await replayEdits(conversation.edits, { workspace, permissions: ports.gate.permissions, signal });
        if (!conversation.messages.length)
          conversation.add({ message: { role: "user", text: await buildTaskPrompt(spec, ports, workspace) } });

        const lineage = { spec, ports, key: `worker-${spec.number}` as const, depth: 0 };
        const end = await runAgent(
          createTeamAgent(spec.team, await ports.tools(), { conversation, workspace, signal }, lineage),
        );
        const work = {
          tree: (!spec.team.readOnly && conversation.tree) || spec.from,
          notCarried: conversation.notCarried,
          ...toReport(end),
        };
        const hasActed = conversation.messages.some(({ role }) => role === "tool");

        // A rejection names the check that fails, which does not say why the worker stopped short of it.
        if (work.ending === "failed") return { ...work, hint: work.report };
        return hasActed ? work : { ...work, hint: NO_TOOL_CALL_HINT };
      }),
  );
  return { ...result, notesRead: conversation.notesRead };
};

async function replayEdits(edits: ReplayableCall[], context: ToolContext): Promise<void> {
  for (const { name, args } of edits) {
    const tool = AGENT_TOOLS.find((each) => each.name === name);
    await tool?.run(parseToolArgs(tool, args), context).catch((error: unknown) => {
      // The edit was to a file that git ignores, which no tree has kept.
      if (!(error instanceof ToolError)) throw error;
    });
  }
}

function toReport(end: AgentResult): Omit<ExecutorResult, "tree"> {
  switch (end.how) {
    case "replied":
      return { report: end.text.trim(), ending: /^\W*CANNOT\W*:/m.test(end.text) ? "refused" : "finished" };
    case "refused":
      return { report: end.text.trim() || "The model refused the request.", ending: "refused" };
    case "cut_off":
      return {
        report: "The model's replies kept being cut off. Raise `maxOutputTokens` for it in the settings.",
        ending: "failed",
      };
    default:
      return { report: "The worker was stopped, because it kept repeating itself.", ending: "failed" };
  }
}

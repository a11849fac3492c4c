import { Conversation, type ReplayableCall } from "../../agent/conversation.ts";
import { type AgentResult, runAgent } from "../../agent/loop.ts";
import { parseToolArgs } from "../../agent/tools/call.ts";
import { AGENT_TOOLS } from "../../agent/tools/index.ts";
import { type ToolContext, ToolError } from "../../agent/tools/tool.ts";
import { nextStep } from "../../base/next-step.ts";
import { truncateMiddle } from "../../base/text.ts";
import type { Message } from "../../models/model.ts";
import type { AttemptPorts } from "../ports.ts";
import { findRuleLanguage } from "../rules/match.ts";
import { createRewriteTool } from "../rules/rewrite-tool.ts";
import type { AttemptSpec } from "../spec.ts";
import { buildTaskPrompt } from "./brief/index.ts";
import { type Executor, type ExecutorResult, workInWorkspace } from "./executor.ts";
import { createRunChecksTool } from "./run-checks.ts";
import { createTeamAgent } from "./team-agent.ts";

const MAX_COMMANDS_KEPT = 5;
const MAX_COMMAND_LENGTH = 4000;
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

    const hasSource = (await workspaceConfig.repository.entries(spec.start)).some(({ path }) => findRuleLanguage(path));
    const hasChecks =
      !spec.team.readOnly &&
      ((spec.subtask ?? spec).checks.length > 0 ||
        (spec.subtask ? spec.subtask.isOptional : spec.relatedChecks?.length));
    const tools = [
      ...(await ports.tools()),
      ...(hasChecks ? [createRunChecksTool(spec, ports)] : []),
      ...(spec.hasEditHooks || !hasSource ? [] : [createRewriteTool(spec, ports)]),
    ];
    const agent = createTeamAgent({ team: spec.team, tools, conversation, workspace, signal }, spec, ports);
    const report = toReport(await runAgent(agent));
    const commands = spec.team.readOnly ? describeCommands(conversation.messages) : undefined;
    const work = { ...report, tree: conversation.tree || spec.from, notCarried: conversation.notCarried, commands };
    const hasCalledTool = conversation.messages.some(({ role }) => role === "tool");

    // A rejection only names the failing check. The hint adds why the agent stopped early.
    if (work.ending === "failed") return { ...work, hint: work.report };
    return hasCalledTool ? work : { ...work, ...NO_TOOL_CALL_HINT };
  });
  // A read-only team's workspace is thrown away, with whatever its commands wrote.
  const dropped = spec.team.readOnly && { tree: spec.from, notCarried: [] };
  return { ...result, ...dropped, notesRead: conversation.notesRead };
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

function describeCommands(messages: Message[]): string[] {
  const calls = messages.flatMap((message) => (message.role === "assistant" ? message.calls : []));
  return calls
    .filter(({ name }) => name === "run_command")
    .slice(-MAX_COMMANDS_KEPT)
    .map(({ id, args }) => {
      const output = messages.findLast((message) => message.role === "tool" && message.callId === id)?.text ?? "";
      return truncateMiddle(`$ ${args.command}\n${output}`, MAX_COMMAND_LENGTH);
    });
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
    case "step_limit":
      return { report: "The agent was stopped, because it had used its share of the steps.", ending: "failed" };
    default:
      return { report: "The agent was stopped, because it kept repeating itself.", ending: "failed" };
  }
}

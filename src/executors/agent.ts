import { Conversation, type Edit } from "../agent/conversation.ts";
import { type AgentEnd, runAgent } from "../agent/loop.ts";
import { validArgs } from "../tools/call.ts";
import { WORKER_TOOLS } from "../tools/index.ts";
import { type ToolContext, ToolError } from "../tools/tool.ts";
import { Workspace } from "../workspace/workspace.ts";
import { brief } from "./brief.ts";
import { member } from "./delegate.ts";
import { type AttemptSpec, type Executor, type Ports, upToLimit, type Work } from "./executor.ts";

const NO_TOOLS = "The model made no tool call. `goal doctor` tells whether it can.";

export const conversationOf = ({ number }: Pick<AttemptSpec, "number">, ports: Ports) =>
  new Conversation(ports.checkpoints(`worker-${number}`));

/** Does the work with a model and its tools. After a restart it goes on from its last step. */
export const agentExecutor: Executor = async (spec, ports) => {
  const conversation = conversationOf(spec, ports);
  const { site } = await ports.install(spec.from);
  const signal = ports.deadline;

  const result = await Workspace.with(site, conversation.tree ?? spec.from, { purpose: "work", signal }, (workspace) =>
    upToLimit(workspace, async () => {
      workspace.lostEarlier = conversation.notCarried;
      await replay(conversation.edits, { workspace, permissions: ports.authority.permissions, signal });
      if (!conversation.messages.length)
        conversation.add({ message: { role: "user", text: await brief(spec, ports, workspace) } });

      const lineage = { spec, ports, key: `worker-${spec.number}`, depth: 0 };
      const end = await runAgent(member(spec.team, await ports.tools(), { conversation, workspace, signal }, lineage));
      const work = {
        tree: (!spec.team.readOnly && conversation.tree) || spec.from,
        notCarried: conversation.notCarried,
        ...account(end),
      };
      const hasActed = conversation.messages.some(({ role }) => role === "tool");

      // A rejection names the check that fails, which does not say why the worker stopped short of it.
      if (work.ending === "failed") return { ...work, hint: work.report };
      return hasActed ? work : { ...work, hint: NO_TOOLS };
    }),
  );
  return { ...result, notesRead: conversation.notesRead };
};

async function replay(edits: Edit[], context: ToolContext): Promise<void> {
  for (const { name, args } of edits) {
    const tool = WORKER_TOOLS.find((each) => each.name === name);
    await tool?.run(validArgs(tool, args), context).catch((error: unknown) => {
      // The edit was to a file that git ignores, which no tree has kept.
      if (!(error instanceof ToolError)) throw error;
    });
  }
}

function account(end: AgentEnd): Omit<Work, "tree"> {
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

import { z } from "zod";
import { Conversation, getFileState } from "../../agent/conversation.ts";
import { type Agent, runAgent } from "../../agent/loop.ts";
import { defineTool, type Tool, ToolError } from "../../agent/tools/tool.ts";
import { matchesWildcard } from "../../base/config/permission-rule.ts";
import type { Team } from "../../base/config/teams.ts";
import { renderPrompt } from "../../base/package-files.ts";
import { didYouMean } from "../../base/suggest.ts";
import { MAX_TIMER_MS } from "../../base/units.ts";
import type { AttemptPorts, AttemptSpec } from "./executor.ts";

const MAX_DELEGATION_DEPTH = 2;

type Lineage = { spec: AttemptSpec; ports: AttemptPorts; key: `worker-${string}`; depth: number };

/** An agent in a team's role, with those of the offered tools that the team may use. */
export function createTeamAgent(
  team: Team,
  offered: Tool[],
  at: Pick<Agent, "conversation" | "workspace" | "signal">,
  lineage: Lineage,
): Agent {
  const { ports, depth } = lineage;
  const mayUse = (name: string) => team.tools.some((pattern) => matchesWildcard(pattern, name));
  // Nothing tells a remote tool that reads from one that writes, so a team that only reads has to name it.
  const isNamed = (name: string) => team.tools.some((pattern) => pattern !== "*" && matchesWildcard(pattern, name));
  const onlyReads = ({ name, risk }: Tool) =>
    risk === "read_only" || (risk === "external_communication" && isNamed(name));
  const tools = offered.filter((tool) => mayUse(tool.name) && (!team.readOnly || onlyReads(tool)));

  const agent: Agent = {
    ...ports,
    ...at,
    role: getRoleName(team, depth),
    system: renderPrompt(team.readOnly ? "reader" : "worker", { role: team.role }),
    ask: (question) => ports.ask({ ...question, model: lineage.spec.model ?? team.model }),
    tools,
  };
  return depth < MAX_DELEGATION_DEPTH && mayUse("delegate")
    ? { ...agent, tools: [...tools, createDelegateTool(agent, lineage)] }
    : agent;
}

function getRoleName({ name, readOnly }: Team, depth: number): string {
  if (depth) return `${name} (delegated)`;
  return readOnly ? name : "worker";
}

/** A sub-agent shares its parent's workspace, budget and rules, and can have no tool that the parent lacks. */
function createDelegateTool(parent: Agent, { spec, ports, key, depth }: Lineage): Tool {
  const names = ports.teams.map(({ name }) => name);

  return defineTool({
    name: "delegate",
    description: `Have a helper with a fresh context do a task in your files, and get its report. Teams: ${names.join(", ")}.`,
    schema: z.object({ team: z.string(), task: z.string().min(1) }),
    risk: "internal_draft",
    timeoutMs: MAX_TIMER_MS,
    examine: async ({ team }) => ({ parts: [{ text: team }] }),

    async run({ team: name, task }, { workspace, signal }) {
      const team = ports.teams.find((each) => each.name === name);
      if (!team) throw new ToolError(`There is no team "${name}". ${didYouMean(name, names)}`);

      const own = `${key}/${parent.conversation.resultCount}` as const;
      const conversation = loadSubagentConversation(parent.conversation, own, ports);
      if (!conversation.messages.length)
        conversation.add({ message: { role: "user", text: renderPrompt("delegated", { goal: spec.text, task }) } });

      const end = await runAgent(
        createTeamAgent(
          team,
          parent.tools,
          { conversation, workspace, signal },
          { spec, ports, key: own, depth: depth + 1 },
        ),
      );
      if (end.how !== "replied")
        throw new ToolError("The helper stopped without a report. Some of its changes may be in the files.");
      return end.text || "The helper finished without a word.";
    },
  });
}

/** After a restart the workspace is made from the parent's checkpoints, so a step that changes files goes there first. */
function loadSubagentConversation(parent: Conversation, key: `worker-${string}`, ports: AttemptPorts): Conversation {
  const saved = ports.checkpoints(key);

  // A crash between the two checkpoints must not have the change made twice.
  const last = parent.lastSubagentStep;
  if (last?.key === key && last.index === saved.steps.length) saved.add(last.step);

  return new Conversation({
    steps: saved.steps,
    add(step, options) {
      const { tree, edit } = getFileState(step);
      if (tree || edit) parent.add({ helper: { key, index: saved.steps.length, step } });
      saved.add(step, options);
    },
  });
}

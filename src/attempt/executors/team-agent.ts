import { z } from "zod";
import { Conversation, getFileState } from "../../agent/conversation.ts";
import { type Agent, runAgent } from "../../agent/loop.ts";
import { defineTool, type Tool, ToolError } from "../../agent/tools/tool.ts";
import { matchesWildcard } from "../../base/config/permission-rule.ts";
import type { Team } from "../../base/config/teams.ts";
import { renderPrompt } from "../../base/package-files.ts";
import { didYouMean } from "../../base/suggest.ts";
import { MAX_TIMER_MS } from "../../base/units.ts";
import type { ToolCall } from "../../models/model.ts";
import { isIsolated } from "../../workspace/sandbox/sandbox.ts";
import { Workspace } from "../../workspace/workspace.ts";
import type { AttemptPorts } from "../ports.ts";
import type { AttemptSpec } from "../spec.ts";
import { readFolderInstructions } from "./brief/instructions.ts";
import { mayRead } from "./brief/source.ts";

const MAX_DELEGATION_DEPTH = 2;
const MAX_COMMAND_WORDS = 50;

type ConversationKey = `worker-${string}`;

interface TeamMember extends Pick<Agent, "conversation" | "workspace" | "signal"> {
  team: Team;
  /** The tools that are available. The agent gets those that its team allows. */
  tools: Tool[];
  /** Absent for the attempt's main agent. */
  subagent?: { checkpointKey: ConversationKey; depth: number };
}

/** Builds an agent with a team's prompt, model and tools. */
export function createTeamAgent(member: TeamMember, spec: AttemptSpec, ports: AttemptPorts): Agent {
  const { team, conversation, workspace, signal, subagent } = member;
  const { checkpointKey, depth } = subagent ?? { checkpointKey: `worker-${spec.number}` as const, depth: 0 };
  const { ask, gate, notes, record, redact } = ports;

  const mayUse = (name: string) => team.tools.some((pattern) => matchesWildcard(pattern, name));
  // There is no way to tell whether a remote tool reads or writes, so a read-only team has to list it by name.
  const isListed = (name: string) => team.tools.some((pattern) => pattern !== "*" && matchesWildcard(pattern, name));
  // Such a team's workspace is thrown away. Without a sandbox, though, its commands could write elsewhere.
  const mayRunCommands =
    gate.permissions.mode !== "read-only" && (isListed("run_command") || isIsolated(workspace.config.sandbox));
  const onlyReads = ({ name, risk }: Tool) =>
    risk === "read_only" ||
    (name === "run_command" && mayRunCommands) ||
    (risk === "external_communication" && isListed(name));
  const tools = member.tools.filter((tool) => mayUse(tool.name) && (!team.readOnly || onlyReads(tool)));
  const mayDelegate = depth < MAX_DELEGATION_DEPTH && mayUse("delegate") && !spec.cheaperSteps;
  const parent = { conversation, tools, checkpointKey, depth };

  return {
    role: getRoleName(team, depth),
    system: renderPrompt(team.readOnly ? "reader" : "worker", { role: team.role }),
    ask: (request) => ask({ ...request, team: team.name, model: spec.model ?? team.model }),
    tools: mayDelegate ? [...tools, createDelegateTool(parent, spec, ports)] : tools,
    conversation,
    workspace,
    signal,
    gate,
    notes,
    record,
    redact,
    annotate: (call) =>
      readFolderInstructions(workspace, listPathsOfCall(call), {
        isShown: (heading) =>
          conversation.messages.some(({ role, text }) => role !== "assistant" && text.includes(heading)),
        isReadable: (path) => mayRead(workspace, gate.permissions, path),
        warn: (message) => record({ type: "warning", message }),
      }),
    maxReplies: spec.cheaperSteps,
  };
}

function listPathsOfCall({ name, args }: ToolCall): string[] {
  const words = name === "run_command" ? String(args.command).match(/[\p{L}\d_./@-]{1,200}/gu) : [args.path];
  return (words ?? [])
    .slice(0, MAX_COMMAND_WORDS)
    .filter((word): word is string => typeof word === "string" && /^[^\0]{1,1000}$/.test(word));
}

function getRoleName({ name, readOnly }: Team, depth: number): string {
  if (depth) return `${name} (delegated)`;
  // "worker" is the name that logs and statistics store for the main agent.
  return readOnly ? name : "worker";
}

/**
 * The `delegate` tool runs a sub-agent. It shares the parent's budget and rules, and gets no tool that the parent lacks.
 * It works in the parent's workspace. A read-only team gets a copy instead, so several of those can run at once.
 */
function createDelegateTool(
  parent: { conversation: Conversation; tools: Tool[]; checkpointKey: ConversationKey; depth: number },
  spec: AttemptSpec,
  ports: AttemptPorts,
): Tool {
  const names = ports.teams.map(({ name }) => name);
  const readers = ports.teams.filter(({ readOnly }) => readOnly).map(({ name }) => name);

  return defineTool({
    name: "delegate",
    description: `Have a helper with a fresh context do a task in your files, and get its report. Teams: ${names.join(", ")}.${readers.length ? ` Tasks for ${readers.join(" or ")} in one reply run side by side.` : ""}`,
    schema: z.object({ team: z.string(), task: z.string().min(1) }),
    risk: "internal_draft",
    timeoutMs: MAX_TIMER_MS,
    examine: async ({ team }) => ({ targets: [{ text: team }] }),

    isParallel: ({ team }) => readers.includes(String(team)),

    async run({ team: name, task }, { workspace, signal, callId }) {
      const team = ports.teams.find((each) => each.name === name);
      if (!team) throw new ToolError(`There is no team "${name}". ${didYouMean(name, names)}`);

      const { resultCount, pending } = parent.conversation;
      const checkpointKey =
        `${parent.checkpointKey}/${resultCount + pending.findIndex(({ id }) => id === callId)}` as const;
      const conversation = team.readOnly
        ? new Conversation(ports.checkpoints(checkpointKey))
        : loadSubagentConversation(parent.conversation, checkpointKey, ports);
      if (!conversation.messages.length)
        conversation.add({ message: { role: "user", text: renderPrompt("delegated", { goal: spec.text, task }) } });

      const subagent = { checkpointKey, depth: parent.depth + 1 };
      const tools = parent.tools.filter((tool) => !team.readOnly || tool.name !== "run_checks");
      const runIn = (own: Workspace) =>
        runAgent(createTeamAgent({ team, tools, conversation, workspace: own, signal, subagent }, spec, ports));
      const result = team.readOnly
        ? await Workspace.with(
            workspace.config,
            conversation.tree ?? workspace.tree,
            { purpose: "work", signal },
            runIn,
          )
        : await runIn(workspace);
      if (result.how !== "replied")
        throw new ToolError("The helper stopped without a report. Some of its changes may be in the files.");
      return result.text || "The helper finished without a word.";
    },
  });
}

/**
 * After a restart, the workspace is rebuilt from the parent's checkpoints. So a sub-agent's step that changes files is
 * saved in the parent's conversation first, and then in its own.
 */
function loadSubagentConversation(parent: Conversation, key: ConversationKey, ports: AttemptPorts): Conversation {
  const saved = ports.checkpoints(key);

  // If a crash came between the two saves, complete the second. Otherwise the sub-agent would make the change again.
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

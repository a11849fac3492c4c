import { z } from "zod";
import type { AgentRequest } from "../../agent/metered-model.ts";
import type { HookEvent } from "../../agent/policy/hooks.ts";
import { runTool } from "../../agent/tools/call.ts";
import { withCustomTools } from "../../agent/tools/custom.ts";
import { AGENT_TOOLS } from "../../agent/tools/index.ts";
import { type Tool, type ToolContext, toToolDefinition } from "../../agent/tools/tool.ts";
import type { CheckpointKey, CheckpointTable } from "../../attempt/checkpoint-table.ts";
import type { AttemptPorts, CheckRunOptions } from "../../attempt/ports.ts";
import type { Permissions } from "../../base/config/settings.ts";
import type { Team } from "../../base/config/teams.ts";
import { MAX_TIMER_MS } from "../../base/units.ts";
import type { Check } from "../../checks/check.ts";
import type { DependencyGate } from "../../coordinator/setup/dependency-gate.ts";
import type { ToolCall } from "../../models/model.ts";
import type { ProposedCall } from "../../state/approvals/approvals.ts";
import type { Checkpoints } from "../../state/queue/checkpoints.ts";
import type { Event } from "../../state/trace/event.ts";
import { getCallingConnection, type TaskConnection } from "./connection.ts";

// Carries an attempt's ports over a connection. The daemon calls `servePorts`, and the worker `createPortsProxy`.

/** What a worker may call during any task, because any task may have to install dependencies. */
export type SetupMethods = { record(event: Event): void; decideDependencies: DependencyGate["decide"] };

export type DaemonMethods = SetupMethods & ReturnType<typeof servePorts>;

/** The data that is sent with an attempt, so that the worker can read it without calling the daemon. */
export interface PortsSnapshot {
  checkpoints: Record<string, unknown[]>;
  tools: Awaited<ReturnType<typeof describeDaemonTools>>;
  permissions: Permissions;
  hasHooks: boolean;
  teams: Team[];
}

/** The tools for questions, memory and MCP servers use no workspace, so they run on the daemon. */
async function listDaemonTools({ tools, extensions }: AttemptPorts): Promise<Tool[]> {
  const onWorker = [...AGENT_TOOLS, ...extensions.tools].map(({ name }) => name);
  return (await tools()).filter(({ name }) => !onWorker.includes(name));
}

export async function describeDaemonTools(ports: AttemptPorts) {
  const tools = await listDaemonTools(ports);
  return tools.map((tool) => ({
    ...toToolDefinition(tool),
    risk: tool.risk,
    isOutside: tool.reachesOutside !== undefined,
  }));
}

export function servePorts(ports: AttemptPorts) {
  const { gate } = ports;
  const signal = () => AbortSignal.any([ports.deadline, getCallingConnection()?.signal ?? ports.deadline]);
  const opened = new Map<string, Checkpoints<unknown>>();

  return {
    notes: () => ports.notes(),
    check: (check: Check, { tree, ...options }: CheckRunOptions & { tree: string }) =>
      ports.check(check, tree, options),
    ask: (question: Omit<AgentRequest, "signal" | "keep">) => ports.ask({ ...question, signal: signal(), keep() {} }),
    approval: (proposal: ProposedCall) => gate.approval(proposal),
    useApprovals: (ids: number[]) => gate.useApprovals(ids),
    countCall: () => gate.countCall(),
    hooks: (event: HookEvent) => gate.hooks(event, signal()),

    checkpoint(key: CheckpointKey, step: unknown) {
      const checkpoints: Checkpoints<unknown> = opened.get(key) ?? ports.checkpoints(key);
      opened.set(key, checkpoints);
      checkpoints.add(step);
    },

    async tool(name: string, args: ToolCall["args"]) {
      const tool = (await listDaemonTools(ports)).find((each) => each.name === name);
      if (!tool) throw new Error(`There is no tool "${name}".`);
      return runTool(tool, args, { permissions: gate.permissions, signal: signal() } as ToolContext);
    },
  };
}

type WorkerPorts = Pick<AttemptPorts, "install" | "extensions" | "agents" | "redact" | "deadline">;

function createToolProxy(
  connection: TaskConnection<DaemonMethods>,
  { isOutside, ...described }: PortsSnapshot["tools"][number],
): Tool {
  const tool: Tool = {
    ...described,
    // The daemon runs the tool, so it validates the arguments and enforces the timeout.
    schema: z.looseObject({}),
    timeoutMs: MAX_TIMER_MS,
    run: (args) => connection.call("tool", tool.name, args as ToolCall["args"]),
  };
  if (!isOutside) return tool;
  return { ...tool, reachesOutside: () => true, examine: async () => ({ isOpaque: true }) };
}

export function createPortsProxy(
  connection: TaskConnection<DaemonMethods>,
  snapshot: PortsSnapshot,
  own: WorkerPorts,
): AttemptPorts {
  const { checkpoints, permissions, teams } = snapshot;
  const daemonTools = snapshot.tools.map((tool) => createToolProxy(connection, tool));

  return {
    ...own,
    teams,
    tools: async () => withCustomTools([...AGENT_TOOLS, ...daemonTools], own.extensions.tools),
    notes: () => connection.call("notes"),
    check: (check, tree, options) => connection.call("check", check, { tree, ...options }),
    record: (event) => connection.notify("record", own.redact(event)),

    async ask({ signal, keep, ...question }) {
      signal.throwIfAborted();
      const reply = await connection.call("ask", question);
      keep(reply);
      return reply;
    },

    checkpoints<Key extends CheckpointKey>(key: Key) {
      checkpoints[key] ??= [];
      const steps = checkpoints[key] as CheckpointTable[Key][];
      const add = (step: CheckpointTable[Key]) => {
        connection.notify("checkpoint", key, step);
        steps.push(step);
      };
      return { steps, add };
    },

    gate: {
      permissions,
      countCall: () => connection.call("countCall"),
      approval: (proposal) => connection.call("approval", proposal),
      hooks: async (event) => (snapshot.hasHooks ? (connection.call("hooks", event) as Promise<typeof event>) : event),
      // The daemon's reply confirms that it has stored the checkpoints sent before, so an approved call cannot run
      // twice.
      useApprovals(ids, alongside) {
        alongside?.();
        return connection.call("useApprovals", ids);
      },
    },
  };
}

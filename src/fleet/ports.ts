import { z } from "zod";
import type { Question } from "../agent/ask.ts";
import type { Proposal } from "../approvals/approvals.ts";
import type { Check } from "../checks/check.ts";
import type { Permissions } from "../config/settings.ts";
import type { Team } from "../config/teams.ts";
import { LONGEST_TIMER_MS } from "../config/units.ts";
import type { Ports } from "../executors/executor.ts";
import type { HookEvent } from "../policy/hooks.ts";
import type { ToolCall } from "../providers/model.ts";
import type { Checkpoints } from "../queue/checkpoints.ts";
import { runTool } from "../tools/call.ts";
import { withCustomTools } from "../tools/custom.ts";
import { WORKER_TOOLS } from "../tools/index.ts";
import { definitionOf, type Tool, type ToolContext } from "../tools/tool.ts";
import type { Event } from "../trace/event.ts";
import type { Line } from "./line.ts";

// An attempt's ports, as the daemon lends them and as a worker borrows them.

export type LentPorts = ReturnType<typeof lendPorts>;

/** What a worker needs of the ports without asking. */
export interface Loan {
  checkpoints: Record<string, unknown[]>;
  tools: Awaited<ReturnType<typeof toolsToLend>>;
  permissions: Permissions;
  hasHooks: boolean;
  teams: Team[];
}

/** Questions, memory and MCP servers touch no workspace, so they stay with the daemon. */
async function lendable({ tools, extensions }: Ports): Promise<Tool[]> {
  const onWorker = [...WORKER_TOOLS, ...extensions.tools].map(({ name }) => name);
  return (await tools()).filter(({ name }) => !onWorker.includes(name));
}

export async function toolsToLend(ports: Ports) {
  const tools = await lendable(ports);
  return tools.map((tool) => ({
    ...definitionOf(tool),
    risk: tool.risk,
    isOutside: tool.reachesOutside !== undefined,
  }));
}

export function lendPorts(ports: Ports, line: () => { signal: AbortSignal }) {
  const { authority } = ports;
  const signal = () => AbortSignal.any([ports.deadline, line().signal]);
  const opened = new Map<string, Checkpoints<unknown>>();

  return {
    record: (event: Event) => ports.record(event),
    notes: () => ports.notes(),
    check: (check: Check, { tree }: { tree: string }) => ports.check(check, tree),
    ask: (question: Omit<Question, "signal" | "keep">) => ports.ask({ ...question, signal: signal(), keep() {} }),
    approval: (proposal: Proposal) => authority.approval(proposal),
    use: (ids: number[]) => authority.use(ids),
    checkCap: () => authority.checkCap(),
    hooks: (event: HookEvent) => authority.hooks(event, signal()),

    checkpoint(key: string, step: unknown) {
      const checkpoints = opened.get(key) ?? ports.checkpoints(key);
      opened.set(key, checkpoints);
      checkpoints.add(step);
    },

    async tool(name: string, args: ToolCall["args"]) {
      const tool = (await lendable(ports)).find((each) => each.name === name);
      if (!tool) throw new Error(`There is no tool "${name}".`);
      return runTool(tool, args, { permissions: authority.permissions, signal: signal() } as ToolContext);
    },
  };
}

type Own = Pick<Ports, "install" | "extensions" | "agents" | "redact" | "deadline">;

function borrowTool(line: Line<LentPorts>, { isOutside, ...described }: Loan["tools"][number]): Tool {
  const tool: Tool = {
    ...described,
    // The daemon, which runs it, checks the arguments and keeps the time.
    schema: z.looseObject({}),
    timeoutMs: LONGEST_TIMER_MS,
    run: (args) => line.call("tool", tool.name, args as ToolCall["args"]),
  };
  if (!isOutside) return tool;
  return { ...tool, reachesOutside: () => true, examine: async () => ({ isOpaque: true }) };
}

export function borrowPorts(line: Line<LentPorts>, loan: Loan, own: Own): Ports {
  const { checkpoints, permissions, teams } = loan;
  const lent = loan.tools.map((tool) => borrowTool(line, tool));

  return {
    ...own,
    teams,
    tools: async () => withCustomTools([...WORKER_TOOLS, ...lent], own.extensions.tools),
    notes: () => line.call("notes"),
    check: (check, tree) => line.call("check", check, { tree }),
    record: (event) => line.tell("record", own.redact(event)),

    async ask({ signal, keep, ...question }) {
      signal.throwIfAborted();
      const reply = await line.call("ask", question);
      keep(reply);
      return reply;
    },

    checkpoints<Step>(key: string) {
      checkpoints[key] ??= [];
      const steps = checkpoints[key] as Step[];
      const add = (step: Step) => {
        line.tell("checkpoint", key, step);
        steps.push(step);
      };
      return { steps, add };
    },

    authority: {
      permissions,
      checkCap: () => line.call("checkCap"),
      approval: (proposal) => line.call("approval", proposal),
      hooks: async (event) => (loan.hasHooks ? (line.call("hooks", event) as Promise<typeof event>) : event),
      // The answer shows that the daemon has all that was sent before, so the call can never run twice.
      use(ids, alongside) {
        alongside?.();
        return line.call("use", ids);
      },
    },
  };
}

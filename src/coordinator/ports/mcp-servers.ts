import type { StartedMcpServer } from "../../agent/tools/mcp/index.ts";
import type { Tool } from "../../agent/tools/tool.ts";
import { requireTrustedScripts } from "../goal-hooks.ts";
import type { LeasedGoal } from "../leased-goal.ts";
import type { GoalWriter } from "./goal-writer.ts";

/** A goal's MCP servers. They start when an agent first asks for its tools, and stop when the goal's run ends. */
export function openMcpServers({ goal, secrets, paths }: LeasedGoal, writer: GoalWriter, signal: AbortSignal) {
  const { record, redact, addSecrets } = writer;
  const { env, settings } = goal.spec;
  const { mcpServers = {} } = settings;
  let started: StartedMcpServer[] = [];
  let tools: Promise<Tool[]> | undefined;

  async function start(): Promise<Tool[]> {
    if (!Object.keys(mcpServers).length) return [];
    requireTrustedScripts(goal, paths);
    // A server's token is masked even if the name of its variable does not look secret.
    addSecrets(Object.values(mcpServers).flatMap(({ tokenVariable = "" }) => secrets[tokenVariable] ?? []));

    const { startMcpServers } = await import("../../agent/tools/mcp/index.ts");
    started = await startMcpServers(mcpServers, { env, secrets, redact, signal });
    signal.throwIfAborted();

    for (const { name, problem } of started) {
      if (problem) record({ type: "warning", message: `MCP server ${name}: ${problem}` });
    }
    return started.flatMap((server) => server.tools);
  }

  return {
    tools(): Promise<Tool[]> {
      tools ??= start();
      return tools;
    },
    async close(): Promise<void> {
      await Promise.allSettled([tools]);
      await Promise.all(started.map((server) => server.close()));
    },
  };
}

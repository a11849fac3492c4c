import type { Tool as OfferedTool } from "@modelcontextprotocol/sdk/types.js";
import type { McpServer } from "../../config/settings.ts";
import { messageOf } from "../../config/user-error.ts";
import { clip } from "../../sandbox/output.ts";
import type { Redact } from "../../trace/redact.ts";
import { defineTool, type Tool, ToolError } from "../tool.ts";
import { argumentsSchema, parametersOf } from "./arguments.ts";
import type { Variables } from "./connection.ts";
import { toolName } from "./names.ts";
import { textOf } from "./result.ts";
import { riskOf } from "./risk.ts";
import { Server } from "./server.ts";

export interface StartedServer {
  name: string;
  tools: Tool[];
  isRunning: boolean;
  /** For the user: why it has no tools, or not all of them. */
  problem?: string;
  close(): Promise<void>;
}

interface Host extends Variables {
  redact: Redact;
  signal: AbortSignal;
}

/** OpenAI takes 128 tools in a request, and the built-in ones need room too. */
const MOST_TOOLS = 100;
const LONGEST_DESCRIPTION = 2000;
const LONGEST_PROBLEM = 1000;

/** Starts all at once, and never throws. Servers and tools come sorted by name, so that providers' caches hit. */
export async function startServers(settings: Record<string, McpServer>, host: Host): Promise<StartedServer[]> {
  const servers = Object.entries(settings).map(([name, each]) => new Server(name, each, host));
  const started = await Promise.all(servers.sort(byName).map((server) => start(server, host)));

  let room = MOST_TOOLS;
  return started.map((server) => {
    const tools = server.tools.slice(0, room);
    room -= tools.length;
    if (tools.length === server.tools.length) return server;

    const problem = `Only ${tools.length} of its ${server.tools.length} tools are offered, as all servers together may have ${MOST_TOOLS}. Choose some with \`only\`.`;
    return { ...server, tools, problem };
  });
}

async function start(server: Server, { redact, signal }: Host): Promise<StartedServer> {
  const { name, settings } = server;
  const close = () => server.close();
  try {
    const { offered, isWhole } = await server.list(signal);
    const tools = redact(offered)
      .filter((tool) => (settings.only?.includes(tool.name) ?? true) && tool.execution?.taskSupport !== "required")
      .map((tool) => toolOf(server, tool));
    const distinct = [...new Map(tools.map((tool) => [tool.name, tool])).values()].sort(byName);

    const problem = isWhole ? misspelt(settings, offered) : "Its list of tools is too long, and was read only in part.";
    return { name, tools: distinct, isRunning: true, problem, close };
  } catch (error) {
    await close();
    const why = clip(redact(messageOf(error)), LONGEST_PROBLEM);
    return { name, tools: [], isRunning: false, problem: `It did not start, so its tools are missing. ${why}`, close };
  }
}

function toolOf(server: Server, { name, title, description, inputSchema, annotations }: OfferedTool): Tool {
  const { risk, isUnrated } = riskOf(server.settings, name, annotations);
  return defineTool({
    name: toolName(server.name, name),
    description: clip(description || title || name, LONGEST_DESCRIPTION),
    schema: argumentsSchema(inputSchema),
    parameters: parametersOf(inputSchema),
    risk,
    // What its arguments mean is unknown, so a deny or ask rule with a pattern has to cover every call.
    examine: async () => ({ isOpaque: true, isUnrated }),
    timeoutMs: server.settings.timeout,
    reachesOutside: () => true,
    async run(args, { signal }) {
      const result = await server.call(name, args, signal);
      if (result.isError) throw new ToolError(textOf(result));
      return textOf(result);
    },
  });
}

/** A misspelt name would leave a tool in the server's class, which may be the looser one. */
function misspelt({ only = [], tools = {} }: McpServer, offered: OfferedTool[]): string | undefined {
  const unknown = [...only, ...Object.keys(tools)].filter((name) => !offered.some((tool) => tool.name === name));
  return unknown.length ? `The settings name tools that it does not have: ${unknown.join(", ")}.` : undefined;
}

const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : 1);

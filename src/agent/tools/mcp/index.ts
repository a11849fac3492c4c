import type { Tool as OfferedTool } from "@modelcontextprotocol/client";
import type { McpServer } from "../../../base/config/settings.ts";
import { errorMessage } from "../../../base/errors.ts";
import { truncateMiddle } from "../../../base/text.ts";
import type { Redact } from "../../../state/trace/redact.ts";
import { defineTool, type Tool, ToolError } from "../tool.ts";
import { toArgumentsSchema, toToolParameters } from "./arguments.ts";
import type { McpEnvironment } from "./connection.ts";
import { toMcpToolName } from "./names.ts";
import { formatMcpResult } from "./result.ts";
import { classifyMcpRisk } from "./risk.ts";
import { McpServerClient } from "./server.ts";

export interface StartedMcpServer {
  name: string;
  tools: Tool[];
  isRunning: boolean;
  /** Tells the user why some or all of the server's tools are missing. */
  problem?: string;
  close(): Promise<void>;
}

interface StartOptions extends McpEnvironment {
  redact: Redact;
  signal: AbortSignal;
}

/** OpenAI accepts 128 tools in a request, and that includes the built-in ones. */
const MAX_TOOLS = 100;
const MAX_DESCRIPTION_LENGTH = 2000;
const MAX_PROBLEM_LENGTH = 1000;

/**
 * Starts all servers in parallel. A failure is reported in `problem` and not thrown. Servers and tools are sorted by
 * name, so that requests are stable and the provider's prompt cache hits.
 */
export async function startMcpServers(
  settings: Record<string, McpServer>,
  host: StartOptions,
): Promise<StartedMcpServer[]> {
  const servers = Object.entries(settings).map(([name, each]) => new McpServerClient(name, each, host));
  const started = await Promise.all(servers.sort(byName).map((server) => startServer(server, host)));

  let remaining = MAX_TOOLS;
  return started.map((server) => {
    const tools = server.tools.slice(0, remaining);
    remaining -= tools.length;
    if (tools.length === server.tools.length) return server;

    const problem = `Only ${tools.length} of its ${server.tools.length} tools are offered, as all servers together may have ${MAX_TOOLS}. Choose some with \`only\`.`;
    return { ...server, tools, problem };
  });
}

async function startServer(server: McpServerClient, { redact, signal }: StartOptions): Promise<StartedMcpServer> {
  const { name, settings } = server;
  const close = () => server.close();
  try {
    const { offered, isWhole } = await server.list(signal);
    const tools = redact(offered)
      .filter((tool) => (settings.only?.includes(tool.name) ?? true) && tool.execution?.taskSupport !== "required")
      .map((tool) => toTool(server, tool));
    const distinct = [...new Map(tools.map((tool) => [tool.name, tool])).values()].sort(byName);

    const problem = isWhole
      ? describeUnknownTools(settings, offered)
      : "Its list of tools is too long, and was read only in part.";
    return { name, tools: distinct, isRunning: true, problem, close };
  } catch (error) {
    await close();
    const why = truncateMiddle(redact(errorMessage(error)), MAX_PROBLEM_LENGTH);
    return { name, tools: [], isRunning: false, problem: `It did not start, so its tools are missing. ${why}`, close };
  }
}

function toTool(server: McpServerClient, offered: OfferedTool): Tool {
  const { name, title, description, inputSchema, annotations } = offered;
  const { risk, isUnrated } = classifyMcpRisk(server.settings, name, annotations);
  return defineTool({
    name: toMcpToolName(server.name, name),
    description: truncateMiddle(description || title || name, MAX_DESCRIPTION_LENGTH),
    schema: toArgumentsSchema(inputSchema),
    parameters: toToolParameters(inputSchema),
    risk,
    // The meaning of the arguments is unknown, so a deny or ask rule with a pattern applies to every call.
    examine: async () => ({ isOpaque: true, isUnrated }),
    timeoutMs: server.settings.timeout,
    reachesOutside: () => true,
    async run(args, { signal }) {
      const result = await server.call(offered, args, signal);
      if (result.isError) throw new ToolError(formatMcpResult(result));
      return formatMcpResult(result);
    },
  });
}

/** Warns of a misspelt name in the settings. The real tool would get the server's risk class, which may be lower. */
function describeUnknownTools({ only = [], tools = {} }: McpServer, offered: OfferedTool[]): string | undefined {
  const unknown = [...only, ...Object.keys(tools)].filter((name) => !offered.some((tool) => tool.name === name));
  return unknown.length ? `The settings name tools that it does not have: ${unknown.join(", ")}.` : undefined;
}

const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : 1);

import {
  type CallToolResult,
  type Tool as OfferedTool,
  ProtocolError,
  SdkError,
  SdkErrorCode,
} from "@modelcontextprotocol/client";
import type { McpServer } from "../../../base/config/settings.ts";
import { errorMessage } from "../../../base/errors.ts";
import { withTimeout } from "../../../base/timeout.ts";
import { formatDuration, MAX_TIMER_MS } from "../../../base/units.ts";
import { ToolError } from "../tool.ts";
import { McpConnection, type McpEnvironment } from "./connection.ts";

const START_TIMEOUT_MS = 30_000;
const MAX_STARTS = 4;
const MAX_PAGES = 100;
const MAX_LISTED_TOOLS = 1000;

/** The client for one MCP server. If the server dies, the next call restarts it. A failed call is not retried. */
export class McpServerClient {
  readonly name: string;
  readonly settings: McpServer;
  private readonly variables: McpEnvironment;
  private connection: McpConnection | undefined;
  private connecting: Promise<McpConnection> | undefined;
  private starts = 0;
  private isClosed = false;

  constructor(name: string, settings: McpServer, variables: McpEnvironment) {
    this.name = name;
    this.settings = settings;
    this.variables = variables;
  }

  /** Starts the server and lists its tools. `isWhole` is false if the list was too long to read completely. */
  list(signal: AbortSignal): Promise<{ offered: OfferedTool[]; isWhole: boolean }> {
    const timeout = this.settings.startTimeout ?? START_TIMEOUT_MS;
    const timeoutError = new Error(`It did not answer within ${formatDuration(timeout)}. See \`startTimeout\`.`);

    return withTimeout(signal, timeout, timeoutError, async (limited) => {
      const { client } = await this.connect(limited);
      const offered: OfferedTool[] = [];
      if (!client.getServerCapabilities()?.tools) return { offered, isWhole: true };

      let cursor: string | undefined;
      for (let pages = 0; pages < MAX_PAGES && offered.length < MAX_LISTED_TOOLS; pages++) {
        // The SDK's `listTools` is not used, because it returns nothing of a list that is too long.
        const request = { method: "tools/list", params: { cursor } } as const;
        const page = await client.request(request, toRequestOptions(limited));
        offered.push(...page.tools);
        cursor = page.nextCursor;
        if (!cursor) break;
      }
      return { offered, isWhole: !cursor };
    }).catch((error: unknown) => {
      throw new Error(this.explain(error));
    });
  }

  async call(tool: OfferedTool, args: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const connection = await this.connect(signal).catch((error: unknown) => {
      throw new ToolError(
        `The MCP server ${this.name} is not running, so the call was not made. ${this.explain(error)}`,
      );
    });

    // The SDK reads from the definition which arguments also go into HTTP headers. With an output schema, it would
    // discard the result of a call that has already taken effect.
    const toolDefinition = { ...tool, outputSchema: undefined };
    return connection.client
      .callTool({ name: tool.name, arguments: args }, { ...toRequestOptions(signal), toolDefinition })
      .catch((error: unknown) => {
        if (error instanceof ProtocolError && connection.isOpen) throw new ToolError(error.message);
        if (error instanceof SdkError && error.code === SdkErrorCode.InvalidResult)
          throw new ToolError(
            `The MCP server ${this.name} sent a reply that is no tool result. The call may have taken effect.`,
          );
        throw new ToolError(
          `The MCP server ${this.name} failed during the call, which may or may not have taken effect. ${connection.explain(error)}`,
        );
      });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.connection?.close();
  }

  /** Concurrent calls share one connection attempt. */
  private connect(signal: AbortSignal): Promise<McpConnection> {
    this.connecting ??= this.reopen(signal).finally(() => {
      this.connecting = undefined;
    });
    return this.connecting;
  }

  private async reopen(signal: AbortSignal): Promise<McpConnection> {
    if (this.connection?.isOpen) return this.connection;

    await this.connection?.close();
    this.connection = undefined;
    signal.throwIfAborted();
    if (this.isClosed) throw new Error("It has been stopped.");
    if (++this.starts > MAX_STARTS) throw new Error(`It failed ${MAX_STARTS} times, and is not started again.`);

    const connection = new McpConnection(this.settings, this.variables);
    this.connection = connection;
    // The protocol cannot cancel a handshake, so an abort closes the connection.
    const giveUp = () => void connection.close();
    signal.addEventListener("abort", giveUp);
    await connection.open(MAX_TIMER_MS).finally(() => signal.removeEventListener("abort", giveUp));
    return connection;
  }

  private explain(error: unknown): string {
    return this.connection?.explain(error) ?? errorMessage(error);
  }
}

// The signal enforces the time limit, so the SDK's timeout is disabled. The SDK never removes its abort listener, so
// each request gets a new signal.
const toRequestOptions = (signal: AbortSignal) => ({ signal: AbortSignal.any([signal]), timeout: MAX_TIMER_MS });

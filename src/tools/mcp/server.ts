import {
  type CallToolResult,
  CallToolResultSchema,
  ListToolsResultSchema,
  McpError,
  type Tool as OfferedTool,
} from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { McpServer } from "../../config/settings.ts";
import { formatDuration, LONGEST_TIMER_MS } from "../../config/units.ts";
import { messageOf } from "../../config/user-error.ts";
import { withTimeout } from "../../sandbox/timeout.ts";
import { ToolError } from "../tool.ts";
import { Connection, type Variables } from "./connection.ts";

const START_TIMEOUT_MS = 30_000;
const MOST_STARTS = 4;
const MOST_PAGES = 100;
const MOST_LISTED = 1000;

/** A configured server. If it dies, the next call starts it again, but no call is ever repeated. */
export class Server {
  readonly name: string;
  readonly settings: McpServer;
  private readonly variables: Variables;
  private connection: Connection | undefined;
  private connecting: Promise<Connection> | undefined;
  private starts = 0;
  private isClosed = false;

  constructor(name: string, settings: McpServer, variables: Variables) {
    this.name = name;
    this.settings = settings;
    this.variables = variables;
  }

  /** Starts it and reads its tools. `isWhole` is false if the list was too long to read to its end. */
  list(signal: AbortSignal): Promise<{ offered: OfferedTool[]; isWhole: boolean }> {
    const timeout = this.settings.startTimeout ?? START_TIMEOUT_MS;
    const late = new Error(`It did not answer within ${formatDuration(timeout)}. See \`startTimeout\`.`);

    return withTimeout(signal, timeout, late, async (limited) => {
      const { client } = await this.connect(limited);
      const offered: OfferedTool[] = [];
      if (!client.getServerCapabilities()?.tools) return { offered, isWhole: true };

      let cursor: string | undefined;
      for (let pages = 0; pages < MOST_PAGES && offered.length < MOST_LISTED; pages++) {
        // Not `listTools`, which fails as a whole when one tool's output schema does not compile.
        const request = { method: "tools/list", params: { cursor } } as const;
        const page = await client.request(request, ListToolsResultSchema, optionsFor(limited));
        offered.push(...page.tools);
        cursor = page.nextCursor;
        if (!cursor) break;
      }
      return { offered, isWhole: !cursor };
    }).catch((error: unknown) => {
      throw new Error(this.explain(error));
    });
  }

  async call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const connection = await this.connect(signal).catch((error: unknown) => {
      throw new ToolError(
        `The MCP server ${this.name} is not running, so the call was not made. ${this.explain(error)}`,
      );
    });

    const request = { method: "tools/call", params: { name, arguments: args } } as const;
    return connection.client.request(request, CallToolResultSchema, optionsFor(signal)).catch((error: unknown) => {
      if (error instanceof McpError && connection.isOpen) throw new ToolError(error.message);
      if (error instanceof z.core.$ZodError)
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

  /** Calls that come together share one start. */
  private connect(signal: AbortSignal): Promise<Connection> {
    this.connecting ??= this.reopen(signal).finally(() => {
      this.connecting = undefined;
    });
    return this.connecting;
  }

  private async reopen(signal: AbortSignal): Promise<Connection> {
    if (this.connection?.isOpen) return this.connection;

    await this.connection?.close();
    this.connection = undefined;
    signal.throwIfAborted();
    if (this.isClosed) throw new Error("It has been stopped.");
    if (++this.starts > MOST_STARTS) throw new Error(`It failed ${MOST_STARTS} times, and is not started again.`);

    const connection = new Connection(this.settings, this.variables);
    this.connection = connection;
    // The protocol has no way to cancel a handshake.
    const giveUp = () => void connection.close();
    signal.addEventListener("abort", giveUp);
    await connection.open(LONGEST_TIMER_MS).finally(() => signal.removeEventListener("abort", giveUp));
    return connection;
  }

  private explain(error: unknown): string {
    return this.connection?.explain(error) ?? messageOf(error);
  }
}

// Signals keep the time limits, not the SDK. It never removes its listener, so each request gets a signal of its own.
const optionsFor = (signal: AbortSignal) => ({ signal: AbortSignal.any([signal]), timeout: LONGEST_TIMER_MS });

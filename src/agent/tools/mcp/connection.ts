import { homedir } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { McpError } from "@modelcontextprotocol/sdk/types.js";
import { type Environment, pickVariables } from "../../../base/config/environment.ts";
import type { McpServer } from "../../../base/config/settings.ts";
import { packageVersion } from "../../../base/package-files.ts";
import { ProcessTransport } from "./process-transport.ts";

export interface McpEnvironment {
  /** The toolchain's variables, which every server gets. */
  env: Environment;
  /** All of the goal's secrets. A server gets only those that it names. */
  secrets: Environment;
}

const TERMINATE_TIMEOUT_MS = 1000;

/** One session with an MCP server, over stdio or HTTP. It offers no client capabilities, such as sampling. */
export class McpConnection {
  readonly client = new Client({ name: "goald", version: packageVersion() });
  private readonly transport: ProcessTransport | StreamableHTTPClientTransport;
  private closed: Promise<void> | undefined;
  private isProbing = false;

  constructor(server: McpServer, variables: McpEnvironment) {
    this.transport = createTransport(server, variables);
    if (server.url) this.client.onerror = () => void this.probe();
  }

  get isOpen(): boolean {
    return !this.closed && this.client.transport !== undefined;
  }

  open(timeout: number): Promise<void> {
    return this.client.connect(this.transport, { timeout });
  }

  /** Describes why a request failed. */
  explain(error: unknown): string {
    if (this.transport instanceof ProcessTransport && this.transport.exitReason) return this.transport.exitReason;
    if (error instanceof StreamableHTTPError && (error.code === 401 || error.code === 403))
      return `It refused access (HTTP ${error.code}). Check its \`tokenVariable\`.`;
    if (!(error instanceof Error)) return String(error);
    return error.cause instanceof Error ? `${error.message}: ${error.cause.message}` : error.message;
  }

  close(): Promise<void> {
    this.closed ??= this.terminate();
    return this.closed;
  }

  private async terminate(): Promise<void> {
    if (this.transport instanceof StreamableHTTPClientTransport) {
      const terminated = this.transport.terminateSession().catch(() => {});
      await Promise.race([terminated, delay(TERMINATE_TIMEOUT_MS, undefined, { ref: false })]);
    }
    await this.transport.close();
  }

  /**
   * When an HTTP stream breaks, the SDK leaves its request waiting. So ping the server, and close the connection if the
   * session is gone, which fails the request at once.
   */
  private async probe(): Promise<void> {
    if (this.isProbing || !this.isOpen) return;
    this.isProbing = true;
    await this.client.ping().catch((error: unknown) => (error instanceof McpError ? undefined : this.close()));
    this.isProbing = false;
  }
}

function createTransport(server: McpServer, { env, secrets }: McpEnvironment) {
  const { url, tokenVariable, command = "", args = [] } = server;
  if (!url) {
    // The default is not the project's folder, where `npx` and similar commands could run untrusted project code.
    const cwd = server.folder ?? env.HOME ?? homedir();
    const named = pickVariables(secrets, (name) => server.env?.includes(name) ?? false);
    return new ProcessTransport([command, ...args], { cwd, env: { ...env, ...named } });
  }

  const token = tokenVariable && secrets[tokenVariable];
  if (tokenVariable && !token) throw new Error(`${tokenVariable} is not set.`);
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
}

import { homedir } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { Client, ProtocolError, SdkHttpError, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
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
const STATELESS_REVISION = "2026-07-28";
/** The HTTP statuses with which a server turns down a revision or a method. */
const REFUSALS = [400, 404, 405];

/** One session with an MCP server, over stdio or HTTP. It offers no client capabilities, such as sampling. */
export class McpConnection {
  client: Client;
  private transport: ProcessTransport | StreamableHTTPClientTransport;
  private readonly server: McpServer;
  private readonly variables: McpEnvironment;
  private closed: Promise<void> | undefined;
  private isProbing = false;

  constructor(server: McpServer, variables: McpEnvironment) {
    this.server = server;
    this.variables = variables;
    this.transport = createTransport(server, variables);
    this.client = this.createClient("legacy");
  }

  get isOpen(): boolean {
    return !this.closed && this.client.transport !== undefined;
  }

  /**
   * Tries the `initialize` handshake first, and revision 2026-07-28 if the server refuses it. The other order would
   * break the older servers that exit or stay silent when their first request is another one.
   */
  async open(timeout: number): Promise<void> {
    try {
      await this.client.connect(this.transport, { timeout });
    } catch (refusal) {
      if (!(refusal instanceof ProtocolError || (refusal instanceof SdkHttpError && REFUSALS.includes(refusal.status))))
        throw refusal;
      await this.transport.close();
      if (this.closed) throw refusal;

      this.transport = createTransport(this.server, this.variables);
      this.client = this.createClient({ pin: STATELESS_REVISION });
      await this.client.connect(this.transport, { timeout }).catch(() => Promise.reject(refusal));
    }
  }

  /** Describes why a request failed. */
  explain(error: unknown): string {
    if (this.transport instanceof ProcessTransport && this.transport.exitReason) return this.transport.exitReason;
    if (error instanceof SdkHttpError && (error.status === 401 || error.status === 403))
      return `It refused access (HTTP ${error.status}). Check its \`tokenVariable\`.`;
    if (!(error instanceof Error)) return String(error);
    return error.cause instanceof Error ? `${error.message}: ${error.cause.message}` : error.message;
  }

  close(): Promise<void> {
    this.closed ??= this.terminate();
    return this.closed;
  }

  private createClient(mode: "legacy" | { pin: string }): Client {
    const client = new Client({ name: "goald", version: packageVersion() }, { versionNegotiation: { mode } });
    if (this.server.url) client.onerror = () => void this.probe();
    return client;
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
    const era = this.client.getProtocolEra();
    if (this.isProbing || !this.isOpen || !era) return;
    this.isProbing = true;
    // Revision 2026-07-28 has no ping.
    const answer = era === "modern" ? this.client.discover() : this.client.ping();
    await answer.catch((error: unknown) => (error instanceof ProtocolError ? undefined : this.close()));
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

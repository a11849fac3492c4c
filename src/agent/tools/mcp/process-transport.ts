import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import type { Environment } from "../../../base/config/environment.ts";
import { KILL_WITH_PARENT_SCRIPT, killProcessGroup } from "../../../workspace/sandbox/process.ts";

/** How long to wait after closing stdin, after SIGTERM, and for the server's last output. */
const GRACE_MS = 500;
const MAX_STDERR_LENGTH = 4000;
const SHOWN_LINES = 8;

/**
 * A stdio transport that runs the server in its own process group. The SDK's transport kills only the process that it
 * started, which is often just `npx`, and kills nothing if the daemon dies.
 */
export class ProcessTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;
  /** Describes how the server exited. Undefined if it is running or was asked to stop. */
  exitReason: string | undefined;

  private readonly command: string[];
  private readonly options: { cwd: string; env: Environment };
  private readonly input = new ReadBuffer();
  private child: ChildProcessWithoutNullStreams | undefined;
  private exited: Promise<void> | undefined;
  private stderr = "";
  private isClosing = false;

  constructor(command: string[], options: { cwd: string; env: Environment }) {
    this.command = command;
    this.options = options;
  }

  async start(): Promise<void> {
    const child = spawn("/bin/sh", ["-c", KILL_WITH_PARENT_SCRIPT, "sh", ...this.command], {
      ...this.options,
      detached: true,
      stdio: ["pipe", "pipe", "pipe", "pipe"],
    });
    if (child.pid === undefined) {
      const [error] = (await once(child, "error")) as [Error];
      throw new Error(`It could not be run in ${this.options.cwd}: ${error.message}`);
    }

    // A broken pipe needs no handling here, because `watch` reports the server's exit.
    child.stdin.on("error", () => {});
    child.stdout.on("data", (chunk: Buffer) => this.receive(chunk));
    child.stderr.on("data", (chunk: Buffer) => {
      this.stderr = `${this.stderr}${chunk}`.slice(-MAX_STDERR_LENGTH);
    });

    this.child = child;
    this.exited = this.watch(child);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin.write(serializeMessage(message));
  }

  /** Closes stdin, then sends SIGTERM, then SIGKILL, as the protocol specifies. Resolves when the server has exited. */
  async close(): Promise<void> {
    this.isClosing = true;
    this.child?.stdin.end();
    const timers = [
      setTimeout(() => this.kill("SIGTERM"), GRACE_MS),
      setTimeout(() => this.kill("SIGKILL"), 2 * GRACE_MS),
    ];
    await this.exited;
    for (const timer of timers) clearTimeout(timer);
  }

  private async watch(child: ChildProcessWithoutNullStreams): Promise<void> {
    const drained = new Promise((resolve) => child.once("close", resolve));
    const [code, signal] = (await once(child, "exit")) as [number | null, string | null];
    this.kill("SIGKILL");
    this.child = undefined;

    // A descendant that left the group can hold the pipes open for ever.
    await Promise.race([drained, delay(GRACE_MS, undefined, { ref: false })]);
    for (const stream of child.stdio) stream?.destroy();

    const how = signal ? `It was ended by ${signal}.` : `It exited with code ${code}.`;
    const lastLines = this.stderr.trim().split("\n").slice(-SHOWN_LINES).join("\n");
    if (!this.isClosing) this.exitReason ??= `${how}\n${lastLines}`.trim();
    this.onclose?.();
  }

  private receive(chunk: Buffer): void {
    try {
      this.input.append(chunk);
    } catch {
      this.exitReason ??= "It was stopped, because it sent a message of over 10 MiB.";
      this.kill("SIGKILL");
    }

    for (;;) {
      try {
        const message = this.input.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Skip a line that is not JSON. Some servers print banners between their messages.
      }
    }
  }

  private kill(signal: NodeJS.Signals): void {
    if (this.child?.pid) killProcessGroup(-this.child.pid, signal);
  }
}

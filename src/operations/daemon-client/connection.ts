import { connect, type Socket } from "node:net";
import { UserError } from "../../base/errors.ts";
import { type Paths, socketPath } from "../../base/paths.ts";
import { type DaemonMessage, type DaemonRequest, receiveMessages, sendMessage } from "./protocol.ts";

const REPLY_TIMEOUT_MS = 30_000;

/** A client's connection to the daemon's Unix socket. */
export class DaemonConnection {
  pid = 0;
  version = "";
  /** True if the daemon runs inside a `--no-daemon` command, and exits when that command's goal ends. */
  isForeground = false;
  isClosed = false;
  /** True once the daemon has announced that it is stopping. This tells a clean stop from a crash. */
  isStopping = false;
  private replyCount = 0;
  private messageCount = 0;
  private notify = () => {};
  private readonly socket: Socket;

  private constructor(path: string) {
    this.socket = connect(path).on("close", () => {
      this.isClosed = true;
      this.notify();
    });
    receiveMessages<DaemonMessage>(this.socket, (message) => {
      if (message.type === "hello") {
        this.pid = message.pid;
        this.version = message.version;
        this.isForeground = Boolean(message.isForeground);
      }
      if (message.type === "stopping") this.isStopping = true;
      if (message.type === "ok") this.replyCount++;
      this.messageCount++;
      this.notify();
    });
  }

  /** Returns null if no daemon is listening. */
  static async open(paths: Paths): Promise<DaemonConnection | null> {
    const connection = new DaemonConnection(socketPath(paths));
    await connection.waitUntil(() => connection.pid > 0, REPLY_TIMEOUT_MS);
    return connection.isClosed ? null : connection;
  }

  /** Resolves once the daemon has handled the request, or the connection has closed. */
  async request(order: DaemonRequest): Promise<void> {
    const before = this.replyCount;
    sendMessage(this.socket, order);
    await this.waitUntil(() => this.replyCount > before, REPLY_TIMEOUT_MS);
  }

  /** Resolves at the next message, or when the connection closes. */
  nextMessage(): Promise<void> {
    const before = this.messageCount;
    return this.waitUntil(() => this.messageCount > before);
  }

  closed(): Promise<void> {
    return this.waitUntil(() => false, REPLY_TIMEOUT_MS);
  }

  close(): void {
    this.socket.destroy();
  }

  private waitUntil(condition: () => boolean, timeoutMs?: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const onTimeout = () => {
        this.close();
        reject(
          new UserError(
            `The daemon${this.pid ? ` (process ${this.pid})` : ""} does not answer. End that process; its goals go on with the next daemon.`,
          ),
        );
      };
      const timer = timeoutMs && setTimeout(onTimeout, timeoutMs);
      this.notify = () => {
        if (!this.isClosed && !condition()) return;
        clearTimeout(timer);
        resolve();
      };
      this.notify();
    });
  }
}

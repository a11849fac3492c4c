import type { Socket } from "node:net";
import type { Environment, KeyAddresses } from "../../base/config/environment.ts";

/** What a client sends to the daemon. Goals themselves are passed through the store. */
export type DaemonRequest =
  /** Gives the daemon keys under a name. With `keep`, keys that it already holds under that name are not replaced. */
  | {
      type: "handover";
      name: string;
      secrets: Environment;
      remote: Environment;
      addresses: KeyAddresses;
      keep: boolean;
      /** Replaces the login to the remote even with `keep`. */
      replacesRemote?: boolean;
    }
  | { type: "wake" }
  | { type: "follow"; goalId: number | "all" }
  | { type: "stop" };

/** What the daemon sends to a client. `news` means that a followed goal has new events. */
export type DaemonMessage =
  | { type: "hello"; pid: number; version: string; isForeground?: boolean }
  | { type: "ok" }
  | { type: "news" }
  | { type: "stopping" };

const MAX_MESSAGE_LENGTH = 1024 * 1024;

export function sendMessage(socket: Socket, message: DaemonRequest | DaemonMessage): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

/** Reads one JSON message from each line. A peer that sends anything else is disconnected. */
export function receiveMessages<Message extends DaemonRequest | DaemonMessage>(
  socket: Socket,
  handle: (message: Message) => void,
): void {
  let rest = "";
  socket.setEncoding("utf8").on("error", () => socket.destroy());
  socket.on("data", (text: string) => {
    const lines = (rest + text).split("\n");
    rest = lines.pop() ?? "";
    try {
      for (const line of lines) handle(JSON.parse(line));
    } catch {
      socket.destroy();
    }
    if (rest.length > MAX_MESSAGE_LENGTH) socket.destroy();
  });
}

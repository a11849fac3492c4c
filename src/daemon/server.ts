import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { packageVersion } from "../base/package-files.ts";
import {
  type DaemonMessage,
  type DaemonRequest,
  receiveMessages,
  sendMessage,
} from "../operations/daemon-client/protocol.ts";

interface SocketServer {
  /** Tells the clients that follow this goal to read its new events from the store. */
  announce(goalId: number): void;
  broadcast(message: DaemonMessage): void;
  close(): void;
  closeConnections(): void;
}

interface Handlers {
  handleRequest(request: DaemonRequest, sender: Socket): Promise<void>;
  closed(sender: Socket): void;
}

/** Listens on the daemon's socket. It replaces the socket file, so only the holder of the daemon lock may call it. */
export async function listen(
  path: string,
  { handleRequest, closed }: Handlers,
  isForeground = false,
): Promise<SocketServer> {
  const followed = new Map<Socket, number | "all" | undefined>();

  let isStopping = false;

  const server = createServer((socket) => {
    followed.set(socket, undefined);
    socket.on("close", () => {
      followed.delete(socket);
      closed(socket);
    });
    if (isStopping) sendMessage(socket, { type: "stopping" });
    sendMessage(socket, { type: "hello", pid: process.pid, version: packageVersion(), isForeground });

    receiveMessages<DaemonRequest>(socket, (request) => {
      if (request.type === "follow") followed.set(socket, request.goalId);
      handleRequest(request, socket).then(
        () => sendMessage(socket, { type: "ok" }),
        () => socket.destroy(),
      );
    });
  });

  rmSync(path, { force: true });
  await once(server.listen(path), "listening");
  chmodSync(path, 0o600);

  const withNews = new Set<number | "all" | undefined>();
  const tellFollowers = () => {
    // A client with unsent data in its socket already has a notification waiting.
    for (const [socket, id] of followed)
      if ((id === "all" || withNews.has(id)) && !socket.writableLength) sendMessage(socket, { type: "news" });
    withNews.clear();
  };

  return {
    announce(goalId) {
      // Events come in bursts, and one notification for each burst is enough.
      if (!withNews.size) setImmediate(tellFollowers);
      withNews.add(goalId);
    },
    broadcast(message) {
      isStopping ||= message.type === "stopping";
      for (const socket of followed.keys()) sendMessage(socket, message);
    },
    close: () => void server.close(),
    closeConnections() {
      for (const socket of followed.keys()) socket.destroy();
    },
  };
}

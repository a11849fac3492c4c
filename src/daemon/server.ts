import { once } from "node:events";
import { chmodSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { version } from "../config/package-files.ts";
import { type DaemonMessage, type Order, receive, send } from "../operations/protocol.ts";

export interface Server {
  /** Tells those who follow this goal to look at the store. */
  announce(goalId: number): void;
  tellAll(message: DaemonMessage): void;
  close(): void;
  hangUp(): void;
}

interface Handlers {
  obey(order: Order, sender: Socket): Promise<void>;
  closed(sender: Socket): void;
}

/** Listens on the daemon's socket. Only the holder of the lock may call this. */
export async function listen(path: string, { obey, closed }: Handlers, isForeground = false): Promise<Server> {
  const followed = new Map<Socket, number | "all" | undefined>();

  let isStopping = false;

  const server = createServer((socket) => {
    followed.set(socket, undefined);
    socket.on("close", () => {
      followed.delete(socket);
      closed(socket);
    });
    if (isStopping) send(socket, { type: "stopping" });
    send(socket, { type: "hello", pid: process.pid, version: version(), isForeground });

    receive<Order>(socket, (order) => {
      if (order.type === "follow") followed.set(socket, order.goalId);
      obey(order, socket).then(
        () => send(socket, { type: "ok" }),
        () => socket.destroy(),
      );
    });
  });

  rmSync(path, { force: true });
  await once(server.listen(path), "listening");
  chmodSync(path, 0o600);

  const withNews = new Set<number | "all" | undefined>();
  const tellFollowers = () => {
    // A follower that is not reading has news waiting already.
    for (const [socket, id] of followed)
      if ((id === "all" || withNews.has(id)) && !socket.writableLength) send(socket, { type: "news" });
    withNews.clear();
  };

  return {
    announce(goalId) {
      // A step's events come in a burst, for which one message is enough.
      if (!withNews.size) setImmediate(tellFollowers);
      withNews.add(goalId);
    },
    tellAll(message) {
      isStopping ||= message.type === "stopping";
      for (const socket of followed.keys()) send(socket, message);
    },
    close: () => void server.close(),
    hangUp() {
      for (const socket of followed.keys()) socket.destroy();
    },
  };
}

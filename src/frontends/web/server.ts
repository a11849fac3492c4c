import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { UserError } from "../../base/errors.ts";
import type { App } from "../../operations/app.ts";
import type { Caller } from "../../operations/caller.ts";
import { updateSearchIndex } from "../../state/queue/search-index.ts";
import { createAccess } from "./access.ts";
import { createRouter } from "./router.ts";

export interface Dashboard {
  url: string;
  /** Works once. It is for a browser's command line, which the machine's other users can read. */
  singleUseUrl: string;
  /** Hangs up, which stops whatever a request has under way. */
  close(): void;
}

const HOST = "127.0.0.1";
const DEFAULT_PORT = 4625;

/** Serves the page and the API. With no port it takes the usual one, or any if that is taken. */
export async function serveDashboard(app: App, caller: Caller, requestedPort: number | undefined): Promise<Dashboard> {
  // Now, so that the first search does not have to.
  updateSearchIndex(app.store);

  const server = await (requestedPort === undefined
    ? listen(DEFAULT_PORT).catch(() => listen(0))
    : listen(requestedPort));
  const { port } = server.address() as AddressInfo;
  const access = createAccess(port);
  // Operations that call a model need the real Request and Response.
  server.on("request", getRequestListener(createRouter(app, caller, access).fetch, { overrideGlobalObjects: false }));

  const link = (token: string) => `http://${HOST}:${port}/?token=${token}`;
  return {
    url: link(access.token),
    singleUseUrl: link(access.ticket),
    close: () => server.close().closeAllConnections(),
  };
}

async function listen(port: number): Promise<Server> {
  const server = createServer();
  await once(server.listen(port, HOST), "listening").catch((error: NodeJS.ErrnoException) => {
    const why = error.code === "EADDRINUSE" ? "is in use" : `cannot be used (${error.code})`;
    throw new UserError(`Port ${port} ${why}. Name another with --port, or 0 for any that is free.`);
  });
  return server;
}

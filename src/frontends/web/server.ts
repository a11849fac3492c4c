import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { UserError } from "../../base/errors.ts";
import type { App } from "../../operations/app.ts";
import type { Caller } from "../../operations/caller.ts";
import { findProjectRoot } from "../../operations/project/root.ts";
import { updateSearchIndex } from "../../state/queue/search-index.ts";
import { createAccess } from "./access.ts";
import { createRouter } from "./router.ts";

export interface Dashboard {
  url: string;
  /** A link that works once. It is the one passed to the browser, because other users can read a command line. */
  singleUseUrl: string;
  /** Closes every connection, which also aborts the requests that are under way. */
  close(): void;
}

const HOST = "127.0.0.1";
const DEFAULT_PORT = 4625;

/** Serves the page and the API. Without a requested port it uses the default, or any free port if that is taken. */
export async function serveDashboard(app: App, caller: Caller, requestedPort: number | undefined): Promise<Dashboard> {
  // The index is updated at start-up, so that the first search is quick.
  updateSearchIndex(app.store);
  const folder = await findProjectRoot(app.store, caller).catch(() => caller.folder);

  const server = await (requestedPort === undefined
    ? listen(DEFAULT_PORT).catch(() => listen(0))
    : listen(requestedPort));
  const { port } = server.address() as AddressInfo;
  const access = createAccess(port);
  // Hono's replacements for the global Request and Response would break operations that call a model.
  server.on(
    "request",
    getRequestListener(createRouter(app, { ...caller, folder }, access).fetch, { overrideGlobalObjects: false }),
  );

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
